package render

import (
	"maps"
	"os"
	"strings"
	"testing"
)

func TestAThemeOverridesSingleFiles(t *testing.T) {
	s := newHostileFarm(t)
	s.configure(`theme = "mine"`)
	s.write("themes/mine/pages/builder.md", "\ufeff# Our {{.Place.Name}}\r\n\r\n```table\r\ndata = \"flakes\"\r\nbuilder = {{quote .Place.Name}}\r\n```\r\n")
	s.write("themes/mine/parts.md", `{{define "credit"}}Our credit{{end}}`)
	s.write("themes/mine/pages/platfrom.md", "# Misspelt")
	s.write("themes/mine/assets/custom.css", ":root { --flaky: teal; }")
	s.write("themes/mine/assets/logo.png", "logo")
	site := s.render()
	site.has("builders/*-*.html", "Our zz9 &lt;/script&gt;", "! <img", "! Is it one worker?")
	site.has("index.html", "Causes that cost most")
	site.has("issues/7.html", "Our credit")
	site.has("assets/custom.css", "teal")
	site.has("assets/logo.png", "logo")
	if !strings.Contains(s.log.String(), "platfrom.md is not used") {
		t.Errorf("log: %s", &s.log)
	}
}

// guideAnchors are the headings of the guide that pages link to.
const guideAnchors = "verdicts statuses rates red-builds better-or-worse causes machine-faults pull-requests " +
	"issues quarantine owners builders builds grid clues"

func TestTheGuideHasEveryAnchor(t *testing.T) {
	site := newSite(t, "").render()
	for anchor := range strings.FieldsSeq(guideAnchors) {
		site.has("reading-the-numbers.html", `id="`+anchor+`"`)
	}
}

func TestWrittenPagesAndNotes(t *testing.T) {
	s := newFarm(t, withAddresses)
	s.write("content/team/on call.md", "+++\ntitle = \"On call\"\n+++\nSee the [rota](../rota.md) and ![the lab](lab.png).\n\n"+
		"```table\ndata = \"flakes\"\nplatform = \"windows-arm64\"\nlimit = 1\ncolumns = [\"test\", \"red\"]\n```\n\n"+
		"```chart\ndata = \"rate\"\ntest = \"kiln/test/Net/bind.test\"\ntitle = \"Ours\"\n```\n\n```chart\ndata = \"rate\"\ntest = \"gone.test\"\n```\n")
	s.write("content/team/lab.png", "image")
	s.write("content/rota.md", "+++\nmenu = false\n+++\n# The rota\n<script>x</script>")
	s.write("content/reading-the-numbers.md", "Our own guide.\n\n## "+strings.Join(strings.Fields(guideAnchors), "\n## "))
	s.write("content/notes/a.md", "+++\nweek = \"2026-W11\"\n+++\nThe lab moved; see the [rota](../rota.md).")
	s.write("content/notes/b.md", "+++\ntest = \"Net/bind.test\"\n+++\nPorts are shared.")
	s.write("content/notes/c.md", "+++\n\nweek = \"2020-W01\"\n+++\nLong ago.")
	site := s.render()
	site.has("team/on call.md", "# On call", "| Test | Red builds |", "The first 1 of 4,", "![Ours. Highest: 14% (4 of 28)", "There is no data for this chart")
	site.has("index.html", ">On call</a>", "! The rota")
	site.has("rota.html", "<title>The rota", "! <script>x")
	site.has("reading-the-numbers.html", "Our own guide.")
	site.has("weeks/2026-W11.html", `The lab moved; see the <a href="../rota.html">`)
	site.has("weeks/2026-W12.html", "! The lab moved")
	site.has("tests/kiln-net-bind-*.md", "Ports are shared.")
	for _, warning := range []string{"c.md:3: the note is not shown", `on call.md:21: no one test with a page is named "gone.test"`} {
		if !strings.Contains(s.log.String(), warning) {
			t.Errorf("no %q in the log:\n%s", warning, &s.log)
		}
	}
}

func TestAMistakeGivesFileAndLineAndChangesNothing(t *testing.T) {
	s := newFarm(t, "")
	before := s.render()
	for _, c := range []struct{ file, text, want string }{
		{"themes/default/pages/test.md", "# a\n\n{{if}}", "test.md:3: "},
		{"themes/default/pages/test.md", "# a\n{{.Test.Nmae}}", "test.md:2:"},
		{"themes/default/pages/week.md", "{{range 5}}\n{{end}}\n```table\ndata = \"flaks\"\n```", `week.md:4: there is no table "flaks"`},
		{"themes/default/layout.html", "<p>\n{{.Titel}}", "layout.html:2:"},
		{"content/a.md", "+++\ntitle = \"a\"\ntitel = 1\n+++", `a.md:3: unknown key "titel"`},
		{"content/a.md", "+++\nmenu = 3\n+++", "a.md:2: menu is a name"},
		{"content/a.md", "+++\ntitle = \"a\"\n", "a.md:1: the front matter never ends"},
		{"content/a.md", "---\ntitle: a\n---", "a.md:1: front matter is TOML"},
		{"content/a.md", "+++\nweek = \"37\"\n+++", "a.md:2: week is an ISO week"},
		{"content/a.md", "+++\n+++\n\n```table\ndata = \"flakes\"\ncolumns = [\"x\"]\n```", `a.md:6: the table "flakes" has no column "x"`},
		{"content/a.md", "```table\ndata = \"runs\"\n```", `a.md:2: the table "runs" needs one of these keys: test, cause, builder`},
		{"content/a.md", "```chart\ndata = \"heatmap\"\nissue = 11\n```", `a.md:3: the chart "heatmap" cannot be narrowed by issue`},
		{"content/a.md", "+++\nweek = \"2026-W11\"\n+++\n```chart\nlimit = \"few\"\n```", "a.md:5: limit must be a whole number"},
		{"content/tests/a.md", "text", "a.md: flakeboard writes that part of the site itself"},
	} {
		s.write(c.file, c.text)
		if _, err := s.try(Options{}); err == nil || !strings.HasPrefix(err.Error(), s.dir) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: got %v, want %s", c.file, c.text, err, c.want)
		}
		must(t, os.Remove(s.path(c.file)))
	}
	if !maps.Equal(before.files, readPublished(t, before.dir).files) {
		t.Error("a render that failed changed the site")
	}
}

func TestASiteIsNotWrittenAmongItsInputs(t *testing.T) {
	s := newSite(t, "")
	for _, output := range []string{"content", "content/site", "themes/default"} {
		if _, err := s.try(Options{Output: s.path(output)}); err == nil || !strings.Contains(err.Error(), "an output folder of its own") {
			t.Errorf("into %s: %v", output, err)
		}
	}
}
