package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flakeboard/internal/dev/testenv"
)

// A user's theme is copies of released files, beside whatever the default theme has become.
func TestTheReleasedThemeRendersWholeAndFileByFile(t *testing.T) {
	testenv.Slow(t)
	eachRelease(t, func(t *testing.T, r release) {
		whole := r.newSite(t)
		single := r.newSite(t)
		theme := r.read(t, "theme")
		for name, text := range theme {
			whole.write("themes/default/"+name, text+"\n\nMARK"+markOf(name)+"\n")
			single.write("themes/default/"+name, text)
			single.want(0, "render")
			single.remove("themes")
		}
		assets := r.list(t, "assets")
		for _, name := range assets {
			whole.write("themes/default/"+name, "/* MARK"+markOf(name)+" */")
		}
		whole.want(0, "render")
		pages := whole.pagesText() + whole.want(0, "export", "drafts").stdout
		for name := range theme {
			// parts.md is never printed, and the other released files fail without its parts.
			if name != "parts.md" && !isOfSignaturePages(name) && !r.isOptional(t, name) && !strings.Contains(pages, "MARK"+markOf(name)) {
				t.Errorf("the theme's %s is on no page", name)
			}
		}
		for _, name := range assets {
			if !strings.Contains(pages, name+`"`) && !strings.Contains(pages, "MARK"+markOf(name)) {
				t.Errorf("no page loads the theme's %s", name)
			}
		}
	})
}

// isOfSignaturePages reports whether a released template or field served only the pages of signatures, which now lead on.
func isOfSignaturePages(name string) bool {
	return strings.HasPrefix(name, "pages/signature") || strings.HasPrefix(name, "Signature.") || strings.HasPrefix(name, "Data.Signature ")
}

// markOf is a file's name as one word that Markdown leaves alone.
func markOf(name string) string { return fmt.Sprintf("%xz", name) }

// The list gives fields as "Site.Silent []Link". For each type, the theme gets a template that prints the Go types of
// its fields, and calls the templates of those that are listed types themselves.
func TestReleasedTemplateDataKeepsItsFieldsAndTypes(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		fields := slices.DeleteFunc(r.list(t, "template-data"), isOfSignaturePages)
		// The names of flakeboard's own types are no promise, so each is reduced to T.
		listedType := regexp.MustCompile(`^(\*|\[\])?([A-Z]\w*)$`)
		bodies := map[string]string{}
		var wanted []string
		for _, line := range fields {
			name, fieldType, _ := strings.Cut(line, " ")
			owner, field, _ := strings.Cut(name, ".")
			bodies[owner] += fmt.Sprintf(`{{printf "%s is %%T;" .%s}}`+"\n", name, field)
			if match := listedType.FindStringSubmatch(fieldType); match != nil {
				action := "with"
				if match[1] == "[]" {
					action = "range"
				}
				if match[2] != "Markdown" && match[2] != "HTML" {
					bodies[owner] += fmt.Sprintf(`{{%s .%s}}{{template "probe %s" .}}{{end}}`, action, field, match[2])
				}
				fieldType = match[1] + "T"
			}
			wanted = append(wanted, name+" is "+fieldType+";")
		}
		var probes string
		for owner, body := range bodies {
			probes += fmt.Sprintf(`{{define "probe %s"}}%s{{end}}`, owner, body)
		}

		site := r.newSite(t)
		theme := r.read(t, "theme")
		site.write("themes/default/parts.md", theme["parts.md"]+probes)
		site.write("themes/default/layout.html", probes+`{{template "probe Layout" .}}{{.Assets}}{{.Body}}`)
		site.write("themes/default/snippets/update.md", `{{template "probe Data" .}}`)
		// Suspects are set only where the forge is known, so that a range of commits can be linked.
		site.write("site.toml", strings.Replace(site.read("site.toml"), "example.org/kiln", "github.com/example/kiln", 1))
		// A list has a page only where another page cuts it short.
		site.write("content/short.md", "```table\ndata = 'flakes'\nlimit = 1\n```\n")
		for _, kind := range []string{
			"front", "week", "test", "platform", "builder", "issue", "quarter", "owner", "cause", "list",
		} {
			site.write("themes/default/pages/"+kind+".md", "# Probe\n\n{{.Notes}}\n\n"+`{{template "probe Data" .}}`)
		}
		site.want(0, "render")
		printed := site.pagesText() + strings.ReplaceAll(site.want(0, "export", "drafts").stdout, `\`, "")
		pages := regexp.MustCompile(`( is (?:\*|\[\])?)(\w+\.\w+);`).ReplaceAllStringFunc(printed, hideTypeName)
		// Notes, Body and Assets are not escaped again.
		wanted = append(wanted, "<em>moved</em>", "<em>shared</em>")
		for _, want := range wanted {
			if !strings.Contains(pages, want) {
				t.Errorf("no page says %q", want)
			}
		}
		wantAll(t, site.read("public/weeks/2026-W38.html"), "<em>moved</em>", "<link ")
	})
}

func hideTypeName(statement string) string {
	if strings.HasSuffix(statement, "time.Time;") {
		return statement
	}
	return regexp.MustCompile(`\w+\.\w+`).ReplaceAllString(statement, "T")
}

func TestReleasedTemplateFunctionsGiveTheSame(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		var page string
		var wanted []string
		for _, line := range r.list(t, "template-functions") {
			action, want, _ := strings.Cut(line, " => ")
			page += "\n\n" + action
			wanted = append(wanted, want)
		}
		site.write("themes/default/pages/trends.md", "# Probe"+page+"\n")
		site.want(0, "render")
		wantAll(t, site.read("public/trends.md"), wanted...)
	})
}

// The list gives a block as "table flakes: week platform: test status", with its subjects and its columns.
func TestReleasedBlocksKeepTheirSubjectsAndColumns(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		site := r.newSite(t)
		subjects := map[string]string{
			"none": "weeks = 2", "week": `week = "latest"`, "platform": `platform = "windows-arm64"`,
			"builder": `builder = "nightly"`, "test": `test = "cache_reads"`, "issue": "issue = 11",
			"signature": fmt.Sprintf("signature = %q", site.sharedSignature()),
			"quarter":   `quarter = "latest"`, "cause": fmt.Sprintf("cause = %q", site.sharedCause()), "owner": `owner = "storage"`,
		}
		var page string
		for _, line := range r.list(t, "blocks") {
			parts := strings.Split(line, ": ")
			kind, data, _ := strings.Cut(parts[0], " ")
			settings := fmt.Sprintf("data = %q\nlimit = 5\n", data)
			if kind == "table" {
				settings += `columns = ["` + strings.ReplaceAll(parts[2], " ", `", "`) + "\"]\n"
			}
			for subject := range strings.FieldsSeq(parts[1]) {
				page += fmt.Sprintf("```%s\n%s%s\n```\n", kind, settings, subjects[subject])
			}
		}
		site.write("content/blocks.md", page)
		if said := site.want(0, "render").stderr; strings.Contains(said, "blocks.md") {
			t.Error(said)
		}
	})
}
