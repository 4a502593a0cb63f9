package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"flakeboard/content"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/view"
	"flakeboard/internal/text/plain"
)

// frontMatter is the TOML at the top of a content file.
type frontMatter struct {
	Title       string `toml:"title"`
	Description string `toml:"description"`
	// Menu is the page's name in the menu, or false to keep it out.
	Menu   menuName `toml:"menu"`
	Weight int      `toml:"weight"`
	// Week or Test makes the file a note on that page, and no page of its own.
	Week string `toml:"week"`
	Test string `toml:"test"`
}

type menuName struct {
	name   string
	hidden bool
}

// UnmarshalTOML takes a name, true or false.
func (m *menuName) UnmarshalTOML(value any) error {
	switch value := value.(type) {
	case string:
		m.name = value
	case bool:
		m.hidden = !value
	default:
		return fmt.Errorf(`menu is a name such as "Triage", or false, not %v`, value)
	}
	return nil
}

// contentFile is a Markdown file of the content folder.
type contentFile struct {
	frontMatter
	settings markdown.Settings
	// Its links start at the site's root, so that it can stand on any page.
	markdown.Document
	localLinks []markdown.LocalLink
}

// contentDir is what the content folder holds.
type contentDir struct {
	pages, notes []contentFile
	// attachments are copied as they are.
	attachments []file
}

// attachmentTypes leaves out what is more likely a stray file than meant for the public.
var attachmentTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".pdf", ".csv", ".txt"}

func loadContent(dir string, converter *markdown.Converter) (contentDir, error) {
	var c contentDir
	files, err := overlay(content.Standard(), "(standard content)", dir)
	if err != nil {
		return c, err
	}
	for _, f := range files.sorted() {
		switch extension := strings.ToLower(path.Ext(f.path)); {
		case extension == ".md" || extension == ".markdown":
			if err := c.read(f, converter); err != nil {
				return c, err
			}
		case slices.Contains(attachmentTypes, extension):
			if view.IsGenerated(f.path) {
				return c, reservedError(f)
			}
			c.attachments = append(c.attachments, f)
		}
	}
	slices.SortStableFunc(c.pages, func(a, b contentFile) int { return cmp.Compare(a.Weight, b.Weight) })
	return c, nil
}

func (c *contentDir) read(f file, converter *markdown.Converter) error {
	source, err := f.text()
	if err != nil {
		return err
	}
	stem := strings.TrimSuffix(f.path, path.Ext(f.path))
	text := contentFile{Document: markdown.Document{File: f.name, Links: markdown.Links{Page: stem + ".html"}}}
	if text.settings, text.Source, err = markdown.SplitFrontMatter(f.name, source); err != nil {
		return err
	}
	if err := text.settings.Decode(&text.frontMatter); err != nil {
		return err
	}
	text.localLinks = converter.LocalLinks(text.Document)
	var heading string
	text.Source, heading = converter.Detach(text.Document)
	switch {
	case text.Week != "" && text.Test != "":
		return text.settings.Errorf("test", "a note is for a week or for a test, not both")
	case text.Week != "" && !view.IsWeekName(text.Week):
		return text.settings.Errorf("week", `week is an ISO week such as "2026-W07", not %q`, text.Week)
	case text.Week != "" || text.Test != "":
		c.notes = append(c.notes, text)
	case view.IsGenerated(text.Links.Page):
		return reservedError(f)
	default:
		text.completeTitle(heading, path.Base(stem))
		c.pages = append(c.pages, text)
	}
	return nil
}

// hasPage reports whether a written page has a path. It then takes the place of any that a later release generates.
func (c *contentDir) hasPage(path string) bool {
	return slices.ContainsFunc(c.pages, func(page contentFile) bool { return strings.EqualFold(page.Links.Page, path) })
}

func reservedError(f file) error {
	return fmt.Errorf("%s: flakeboard writes that part of the site itself; "+
		"move the file, or make it a note with week or test in its front matter", f.name)
}

// completeTitle gives the page both a title and a heading, where it has only one or neither.
func (f *contentFile) completeTitle(heading, fallback string) {
	f.Title = cmp.Or(plain.Line(f.Title), heading, fallback)
	if heading == "" {
		f.Source = "# " + markdown.Escape(f.Title) + "\n\n" + f.Source
	}
}

// subjectKey is the key of a note's front matter that names its page.
func (f *contentFile) subjectKey() string {
	if f.Week != "" {
		return "week"
	}
	return "test"
}

// warnOfDeadLinks only warns, since a page goes when its test leaves the history.
func (w *writer) warnOfDeadLinks() {
	for _, file := range slices.Concat(w.content.pages, w.content.notes) {
		for _, link := range file.localLinks {
			if !w.stage.Has(link.File) {
				w.log.Say("%s:%d: the link to %q leads nowhere: the site has no %q", file.File, link.Line, link.Written,
					link.File)
			}
		}
	}
	if w.view.Site.BaseURL == "" {
		w.log.Say("Links in the feed and in the Markdown pages will not work when pasted elsewhere; " +
			"set base_url in site.toml to the site's address.")
	}
}
