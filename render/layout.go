package render

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"path"
	"strings"

	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/view"
	"flakeboard/internal/text/plain"
)

// layout is the dot of layout.html. Its names are promised, and docs/themes.md lists each.
type layout struct {
	Site                     *view.Site
	Kind, Title, Description string
	// Root leads from the page to the site's root. Address is the page's own, where base_url tells it.
	Root, Address string
	Menu          []menuEntry
	// Feed is the feed that the page advertises. Its path follows Root.
	Feed view.Link
	// Policy is the Content-Security-Policy, and Assets the tags for the styles and scripts that the page needs.
	Policy       string
	Assets, Body template.HTML
	// Markdown is the name of the page's Markdown file, and Snippet the text to paste. Either may be empty.
	Markdown, Snippet string
}

type menuEntry struct {
	Title, Path string
	Current     bool
}

// policy lets a page load nothing but the site's own files. ECharts lays out its tooltips with style attributes.
const policy = "default-src 'none'; script-src %s; style-src %s; style-src-attr 'unsafe-inline'; " +
	"img-src 'self' data:; font-src 'self'; base-uri 'none'; form-action 'self'"

// redirect is the whole of a page that has moved. A site can have thousands, so it has no layout.
const redirect = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="robots" content="noindex">` +
	`<meta http-equiv="refresh" content="0; url=%s"><title>%s</title>%s</html>`

func (p *page) layOut(body markdown.Page, snippet markdown.Text) ([]byte, error) {
	site := p.view.Site
	if p.Kind == view.MovedKind {
		return fmt.Appendf(nil, redirect, html.EscapeString(p.links.Relative(p.Successor.Path)), html.EscapeString(body.Title), body.HTML), nil
	}
	l := layout{
		Site: site, Kind: p.Kind, Root: strings.Repeat("../", strings.Count(p.Path, "/")), Menu: p.menu(),
		Title: plain.Clip(cmp.Or(body.Title, site.Title), 200), Description: plain.Clip(body.Lead, 300),
		Policy: fmt.Sprintf(policy, "'self'", "'self'"), Snippet: string(snippet),
		Body: template.HTML(body.HTML), // goldmark and the blocks have escaped it.
	}
	l.Feed = p.view.FeedOf(p.Page)
	if site.Simulated {
		l.Description = "Simulated data. " + l.Description
	}
	if p.hasMarkdown() {
		l.Markdown = "./" + path.Base(view.Sibling("", p.Path, ".md"))
	}
	if p.Path == view.NotFoundPath {
		if err := p.inlineAssets(&l); err != nil {
			return nil, err
		}
	} else {
		l.Assets = p.assetTags(l.Root)
		if site.BaseURL != "" {
			l.Address = site.BaseURL + p.Path
		}
	}
	var out bytes.Buffer
	out.Grow(len(body.HTML) + len(snippet) + 4096)
	err := p.theme.layout.Execute(&out, l)
	return out.Bytes(), templateError(err)
}

func (p *page) menu() []menuEntry {
	var entries []menuEntry
	current := p.view.MenuEntry(p.Page)
	for _, link := range p.view.Menu() {
		if !p.content.hasPage(link.Path) {
			entries = append(entries, menuEntry{link.Name, link.Path, link.Path == current})
		}
	}
	for _, file := range p.content.pages {
		if path := file.Links.Page; !file.Menu.hidden {
			entries = append(entries, menuEntry{cmp.Or(file.Menu.name, file.Title), path, path == p.Section})
		}
	}
	return entries
}

func (p *page) assetTags(root string) template.HTML {
	scripts := []string{newestBuildScript, "assets/site.js"}
	if p.Kind == "search" {
		scripts = append(scripts, "assets/search/words.js", "assets/search/index.js", "assets/search/names.js",
			"assets/search/builds.js", "assets/search/rank.js", "assets/search.js")
	}
	if len(p.charts) > 0 && p.theme.hasChartRuntime() {
		scripts = append(scripts, chartRuntime, "assets/charts.js")
	}
	tags := fmt.Sprintf(`<link rel="icon" href="%sassets/icon.svg">
<link rel="stylesheet" href="%[1]sassets/site.css">
<link rel="stylesheet" href="%[1]sassets/grid.css">
<link rel="stylesheet" href="%[1]sassets/custom.css">`, root)
	for _, script := range scripts {
		tags += "\n<script defer src=\"" + root + script + "\"></script>"
	}
	return template.HTML(tags)
}

// inlineAssets gives 404.html its styles and its script inline, since a server sends it from any depth.
func (p *page) inlineAssets(l *layout) error {
	var style string
	for _, name := range []string{"assets/site.css", "assets/custom.css"} {
		text, err := p.theme.files[name].text()
		if err != nil {
			return err
		}
		style += text
	}
	script, err := p.theme.files["assets/not-found.js"].text()
	if err != nil {
		return err
	}
	folders, err := json.Marshal(p.view.BuildFolders())
	if err != nil {
		return err
	}
	l.Policy = fmt.Sprintf(policy, hashSource(script), hashSource(style))
	l.Assets = template.HTML(`<link rel="icon" href="data:,"><style>` + style + `</style><script data-base="` +
		html.EscapeString(l.Site.BaseURL) + `" data-builds="` + html.EscapeString(string(folders)) + `">` + script + "</script>")
	return nil
}

func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
