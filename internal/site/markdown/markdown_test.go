package markdown

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func convert(t *testing.T, source Text, links Links) Page {
	t.Helper()
	page, err := NewConverter().Convert(Document{File: "page.md", Source: source, Links: links, Expand: expandSize})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// expandSize answers a block that has one key.
func expandSize(block Block) (Expansion, error) {
	var settings struct {
		Size int `toml:"size"`
	}
	err := block.Decode(&settings)
	stars := strings.Repeat("x", settings.Size)
	return Expansion{HTML: "<b>" + stars + "</b>", Markdown: Text(stars + "\n" + block.Kind)}, err
}

func awkwardText(random *rand.Rand) string {
	pieces := []string{
		"|", "`", "```", "<b>", "</td>", "\n", "\n\n", "    ", " ", "*", "_", "__", "~~", "[", "](", ")", "!", "\\", "#", "- ", "+ ", "1", ". ", "=", "---",
		"> ", "&amp;", "&#35;", ":", "http://example.org", "@user1", "#12", "a", "word", "é", "שלום", "$", "{", `"`,
	}
	var out strings.Builder
	for range 1 + random.IntN(6) {
		out.WriteString(pieces[random.IntN(len(pieces))])
	}
	return out.String()
}

func TestUntrustedTextStaysText(t *testing.T) {
	places := []struct{ markdown, html string }{
		{"%", "<p>%</p>"},
		{"before\n%\nafter", "<p>before\n%\nafter</p>"},
		{"# %", ">%</h1>"},
		{"- %", "<li>%</li>"},
		{"[%](x.html)", `<a href="x.html">%</a>`},
		{"| a | b |\n|---|---|\n| % | c |", "<td>%</td>\n<td>c</td>"},
	}
	codeTags := regexp.MustCompile("</?code>")
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		text := awkwardText(random)
		want := strings.ReplaceAll(html.EscapeString(oneLine(text)), "&#34;", "&quot;")
		if want == "" {
			continue
		}
		for _, place := range places {
			for _, written := range []Text{Escape(text), Code(text)} {
				source := Text(strings.Replace(place.markdown, "%", string(written), 1))
				got := codeTags.ReplaceAllString(convert(t, source, Links{}).HTML, "")
				if !strings.Contains(got, strings.Replace(place.html, "%", want, 1)) {
					t.Fatalf("%q, written as %q, came out as %q", text, source, got)
				}
			}
		}
	}
}

func TestOutputCannotLeaveItsFence(t *testing.T) {
	output := "a\n```\n```table\nsize = 1\n````\n\n\n\n<b>@user1 [x](/y)"
	page := convert(t, Fence("text", output)+"after", Links{BaseURL: "https://example.org/"})
	if !strings.Contains(page.HTML, "<code>"+html.EscapeString(output)+"\n</code></pre>\n<p>after</p>") {
		t.Errorf("HTML: %s", page.HTML)
	}
	if !strings.Contains(string(page.Markdown), output) {
		t.Errorf("Markdown: %s", page.Markdown)
	}
}

func TestTemplatesEscapeUnlessTold(t *testing.T) {
	templates := NewTemplates(nil)
	source := `{{define "row"}}{{.}}{{end}}{{$x := .Plain}}{{$x}} {{with .Plain}}{{template "row" .}}{{end}} {{if false}}{{else}}{{printf "%s" .Plain}}{{end}} {{.Marked}}`
	if err := templates.Add("a.md", source); err != nil {
		t.Fatal(err)
	}
	got, err := templates.Execute("a.md", struct {
		Plain  string
		Marked Text
	}{"*a*", "*a*"})
	if want := Text(`\*a\* \*a\* \*a\* *a*`); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLinks(t *testing.T) {
	source := Text("[a](/tests/a.html#x) [b](../guide.md) [c][c] [d](#here) [e](https://example.com/e.md) ![f](https://example.com/f.png) `[g](/g)`\n\n[c]: /weeks/\n")
	page := convert(t, source, Links{Page: "tests/b.html", BaseURL: "https://example.org/flakes/"})
	for _, want := range []string{`"a.html#x"`, `"../guide.html"`, `"../weeks/index.html"`, `"#here"`, `"https://example.com/e.md"`, `<a href="https://example.com/f.png">f</a>`} {
		if !strings.Contains(page.HTML, want) {
			t.Errorf("the HTML lacks %s: %s", want, page.HTML)
		}
	}
	for _, want := range []string{"(https://example.org/flakes/tests/a.html#x)", "(https://example.org/flakes/guide.html)", "[c]: https://example.org/flakes/weeks/index.html", "`[g](/g)`"} {
		if !strings.Contains(string(page.Markdown), want) {
			t.Errorf("the Markdown lacks %s: %s", want, page.Markdown)
		}
	}
	for _, destination := range []string{"javascript:alert(1)", " JavaScript:x", "data:text/html,x", "//example.com/x", ""} {
		if got := Link("label", destination); got != "label" {
			t.Errorf("Link(%q) = %q", destination, got)
		}
	}
}

func TestPublishedMarkdownMentionsNobody(t *testing.T) {
	page := convert(t, Escape("ask @user1 about #12 or GH-3")+" `@code` [#7](https://example.org/7) &#35;", Links{})
	if want := Text("ask @\u2060user1 about \\#\u206012 or GH-\u20603 `@code` [#7](https://example.org/7) &#35;\n"); page.Markdown != want {
		t.Errorf("got %q, want %q", page.Markdown, want)
	}
	if strings.Contains(page.HTML, wordJoiner) {
		t.Errorf("the HTML has an invisible character: %q", page.HTML)
	}
}

func TestBlocksAreExpandedInBothForms(t *testing.T) {
	page := convert(t, "# A &amp; `b`\n\nOne\ntwo.\n```chart\nsize = 2\n```\nafter\n\n> ```table\n> size = 1\n> ```\n\n<script>x</script>\n", Links{})
	if page.Title != "A & b" || page.Lead != "One two." {
		t.Errorf("title %q, lead %q", page.Title, page.Lead)
	}
	if !strings.Contains(page.HTML, "<b>xx</b>") || strings.Contains(page.HTML, "<script") {
		t.Errorf("HTML: %s", page.HTML)
	}
	if !strings.Contains(string(page.Markdown), "two.\n\nxx\nchart\n\nafter\n\n> \n> x\n> table\n") {
		t.Errorf("Markdown: %q", page.Markdown)
	}
}

func TestMistakesGiveFileAndLine(t *testing.T) {
	converter := NewConverter()
	templates := NewTemplates(nil)
	if err := templates.Add("my theme/a.md", "{{range 9}}\n{{end}}\n```table\nsise = 1\n```"); err != nil {
		t.Fatal(err)
	}
	generated, err := templates.Execute("my theme/a.md", nil)
	if err != nil {
		t.Fatal(err)
	}
	note, _ := converter.Detach(Document{File: "note.md", Source: "\n```chart\nx = 1\n```"})
	for source, want := range map[Text]string{
		"text\n\n```chart\n\nsize = \"big\"\n```": "page.md:5: size must be a whole number",
		"```chart\nsize = 1\nsize\n```":           "page.md:3: ",
		generated:                                 `my theme/a.md:4: unknown key "sise" in this block; did you mean "size"?`,
		"\n\n\n" + note:                           "note.md:3: unknown key",
	} {
		_, err := converter.Convert(Document{File: "page.md", Source: source, Expand: expandSize})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s…", source, err, want)
		}
	}
}

func FuzzWrittenPage(f *testing.F) {
	f.Add("+++\ntitle = \"a\"\n+++\n# A\n\n- ```chart\n  size = 2\n  ```\n\n[a][b] ![c](/d) @e\n\n[b]: <f.md>")
	f.Add("> ~~~table\n>\tsize = 1")
	converter := NewConverter()
	f.Fuzz(func(t *testing.T, source string) {
		_, body, err := SplitFrontMatter("a.md", source)
		if err != nil {
			return
		}
		document := Document{File: "a.md", Source: body, Links: Links{Page: "a/b.html"}, Expand: func(Block) (Expansion, error) { return Expansion{Markdown: "x"}, nil }}
		document.Source, _ = converter.Detach(document)
		page, err := converter.Convert(document)
		if err != nil || strings.Contains(page.HTML, "<script") {
			t.Errorf("%v: %s", err, page.HTML)
		}
	})
}
