package main

import (
	"maps"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const ownersTable = "[owners]\ncodeowners = 'CODEOWNERS'\n"

func (s *testSite) wantOwners(want map[string]string) {
	s.t.Helper()
	got := map[string]string{}
	for _, row := range s.table("tests") {
		got[row["test"]] = strings.TrimPrefix(row["owner"], "'") // A spreadsheet takes @ for a formula.
	}
	if !maps.Equal(got, want) {
		s.t.Errorf("the owners are %v, want %v", got, want)
	}
}

func TestOwnersComeFromSiteTOMLOrElseCodeowners(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	site.write("site.toml", site.read("site.toml")+ownersTable+`
		[[test]]
		name = "Hash/table.ll"
		was = ["hash.ll"]
		[[test]]
		name = "Job :: *"
		owner = "@ci, @Sema"`)
	const file = "* @all\r\n/clang/ @sema ann@example.org\r\n/llvm/test/hash.ll @old\r\n/llvm/test/Hash/ @adt\r\n!*.ll @no\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	for _, saved := range []string{file, "\ufeff" + file, utf16} {
		site.write("CODEOWNERS", saved)
		site.wantOwners(map[string]string{
			"Clang :: Sema/net.c": "@Sema ann@example.org", "LLVM :: Hash/table.ll": "@adt", "Job :: overall": "@ci @Sema",
		})
	}
	wantAll(t, site.want(0, "render").stderr, "CODEOWNERS:5: this line is skipped: a pattern cannot be negated")
	wantAll(t, site.read("public/sources.md"), "CODEOWNERS:5")
}

func TestAMissingCodeownersStopsRenderButNotCheck(t *testing.T) {
	t.Parallel()
	site := correctedFarm(t)
	site.write("site.toml", site.read("site.toml")+ownersTable)
	wantAll(t, site.want(exitUsage, "render").stderr, "site.toml:9: CODEOWNERS does not exist; give codeowners as a path")
	site.want(0, "collect")
	known := map[string]string{"LLVM :: Hash/table.ll": assertion("Table.empty()")}
	if result, code := site.check([]string{litLog(nil, known)}); code != exitDone {
		t.Errorf("check exits %d with %v", code, result.Failures)
	}
	if err := os.Mkdir(site.path("CODEOWNERS"), 0o755); err != nil {
		t.Fatal(err)
	}
	wantAll(t, site.want(exitUsage, "export", "tests").stderr, "CODEOWNERS is a folder")
}
