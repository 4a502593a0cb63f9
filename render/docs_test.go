package render

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	"flakeboard/internal/site/view"
	"flakeboard/themes"
)

const themesPage = "../docs/themes.md"

var updateManual = flag.Bool("update", false, "rewrite the generated parts of the manual")

// manual is docs/themes.md.
type manual string

func readManual(t *testing.T) manual {
	t.Helper()
	text, err := os.ReadFile(themesPage)
	must(t, err)
	return manual(text)
}

// rows returns the cells of the tables whose first heading is given, by the first word of each row.
func (m manual) rows(heading string) map[string][]string {
	rows, within := map[string][]string{}, false
	for line := range strings.Lines(string(m)) {
		switch cells := strings.Split(line, "|"); {
		case !strings.HasPrefix(line, "|"):
			within = false
		case within && !strings.HasPrefix(line, "|--"):
			rows[strings.Trim(strings.Fields(cells[1])[0], "`")] = cells[2:]
		case strings.TrimSpace(cells[1]) == heading:
			within = true
		}
	}
	return rows
}

func wantSame(t *testing.T, what string, documented, actual []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(documented)), slices.Sorted(slices.Values(actual))); diff != "" {
		t.Errorf("%s (- in the manual, + in the code):\n%s", what, diff)
	}
}

func keys[V any](m map[string]V) []string { return slices.Collect(maps.Keys(m)) }

// gatherTypes finds the fields and methods of every struct of ours that a template can reach.
func gatherTypes(of reflect.Type, into map[string][]string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct || !strings.HasPrefix(of.PkgPath(), "flakeboard/") || into[of.Name()] != nil {
		return
	}
	for method := range of.Methods() {
		into[of.Name()] = append(into[of.Name()], method.Name)
	}
	for _, field := range reflect.VisibleFields(of) {
		into[of.Name()] = append(into[of.Name()], field.Name)
		gatherTypes(field.Type, into)
	}
}

func TestGeneratedTemplateFields(t *testing.T) {
	types := map[string][]string{}
	gatherTypes(reflect.TypeFor[view.Data](), types)
	gatherTypes(reflect.TypeFor[layout](), types)
	testenv.Generated(t, themesPage, "fields", markdownList(types), *updateManual)
}

func TestGeneratedTableColumns(t *testing.T) {
	s, columns := newFarm(t, ""), map[string][]string{}
	for name, cells := range readManual(t).rows("Table") {
		columns[name] = s.columnsOf(blockVariants(name, cells[0])[0])
	}
	testenv.Generated(t, themesPage, "columns", markdownList(columns), *updateManual)
}

// markdownList has one line for each name, such as "- `Link`: Name Path".
func markdownList(words map[string][]string) string {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(words)) {
		fmt.Fprintf(&list, "- `%s`: %s\n", name, strings.Join(words[name], " "))
	}
	return list.String()
}

func TestTheManualListsWhatTemplatesSee(t *testing.T) {
	m := readManual(t)
	wantSame(t, "functions", keys(m.rows("Function")), keys(view.Functions()))

	var frontMatterKeys []string
	for field := range reflect.TypeFor[frontMatter]().Fields() {
		frontMatterKeys = append(frontMatterKeys, field.Tag.Get("toml"))
	}
	wantSame(t, "front matter", keys(m.rows("Front matter")), frontMatterKeys)

	must(t, fs.WalkDir(themes.Default(), ".", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".md" && !strings.Contains(string(m), "`"+file+"`") {
			t.Errorf("the manual leaves out %s", file)
		}
		return err
	}))
}

// blockVariants returns a block's settings for each subject that its row in the manual lists.
// If the subjects are not bold, the last variant has no subject.
func blockVariants(name, subjectsCell string) []string {
	subjects := map[string]string{
		"quarter": `"latest"`, "cause": fmt.Sprintf("%q", cause.KeyOfTest("Kiln :: Net/bind.test")),
		"week": `"latest"`, "platform": `"windows-arm64"`, "builder": `"kiln-arm64-windows"`, "test": `"Net/bind.test"`, "issue": "11",
		"signature": fmt.Sprintf("%q", signature.Of("", history.KindFail, socketOutput).Key),
	}
	var variants []string
	for key := range strings.FieldsSeq(strings.ReplaceAll(subjectsCell, "*", "")) {
		variants = append(variants, fmt.Sprintf("data = %q\n%s = %s\n", name, key, subjects[key]))
	}
	if !strings.Contains(subjectsCell, "*") {
		variants = append(variants, fmt.Sprintf("data = %q\n", name))
	}
	return variants
}

// choices renders a block with a wrong setting, and returns the right values that the error lists after a phrase.
func (s *testSite) choices(kind, settings, after string) []string {
	s.t.Helper()
	s.write("content/a.md", "```"+kind+"\n"+settings+"\n```")
	_, err := s.try(Options{})
	_, list, found := strings.Cut(fmt.Sprint(err), after)
	if !found {
		s.t.Fatalf("the error for %q lists no choices: %v", settings, err)
	}
	return strings.Split(list, ", ")
}

func (s *testSite) columnsOf(settings string) []string {
	return s.choices("table", settings+`columns = ["?"]`, "; it has ")
}

func TestTheManualsBlocksAndExampleWork(t *testing.T) {
	testenv.Slow(t)
	m, s := readManual(t), newFarm(t, "")
	page := regexp.MustCompile("(?s)````markdown\n(.*?)````").FindStringSubmatch(string(m))[1]
	for kind, rows := range map[string]map[string][]string{"chart": m.rows("Chart"), "table": m.rows("Table")} {
		wantSame(t, kind+"s", keys(rows), s.choices(kind, `data = "?"`, "is one of "))
		for name, cells := range rows {
			variants, columns := blockVariants(name, cells[0]), ""
			if kind == "table" {
				columns = `columns = ["` + strings.Join(s.columnsOf(variants[0]), `", "`) + "\"]\n"
			}
			for _, settings := range variants {
				page += fmt.Sprintf("\n```%s\n%s%s```\n```%[1]s\n%[2]sweeks = 2\n```\n", kind, settings, columns)
			}
		}
	}
	s.write("content/a.md", page)
	s.write("content/team/rota.md", "# Rota")
	s.render().has("a.md", "# How we triage", "! There is no data")

	// The same page must not trip over a history that has nothing in it.
	empty := newSite(t, "")
	empty.write("content/a.md", page)
	empty.write("content/team/rota.md", "# Rota")
	empty.render().has("a.md", "There is no data")
}
