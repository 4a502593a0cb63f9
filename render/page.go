package render

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/table"
	"flakeboard/internal/site/view"
)

// page is one page while it is being written.
type page struct {
	*writer
	view.Page
	links markdown.Links
	// charts are keyed by their blocks' TOML, so that a page and its snippet share a file.
	charts map[string]markdown.Expansion
	// drawn counts the charts by the name of their data.
	drawn map[string]int
	// skipCharts is set where only the text is wanted, as in the feed: the page itself writes the charts' files.
	skipCharts bool
}

func (w *writer) newPage(p view.Page) *page {
	return &page{
		writer: w, Page: p, links: markdown.Links{Page: p.Path, BaseURL: w.view.Site.BaseURL},
		charts: map[string]markdown.Expansion{}, drawn: map[string]int{},
	}
}

func (w *writer) writeContentPage(text contentFile) error {
	p := w.newPage(view.Page{Path: text.Links.Page, Kind: "content", Section: text.Links.Page})
	body, err := p.convert(text.Document)
	if err != nil {
		return err
	}
	body.Title = text.Title
	body.Lead = cmp.Or(text.Description, body.Lead)
	return p.write(body, "")
}

func (w *writer) writeGeneratedPage(generated view.Page) error {
	p := w.newPage(generated)
	data, err := w.view.Data(generated, w.executeDraft)
	if err != nil {
		return err
	}
	body, err := p.execute("pages/"+p.Kind+".md", data)
	if err != nil {
		return err
	}
	var snippet markdown.Page
	if p.Snippet != "" {
		if snippet, err = p.execute("snippets/"+p.Snippet+".md", data); err != nil {
			return err
		}
	}
	p.leadOnFrom(view.OccasionalLists(p.Page))
	return cmp.Or(p.write(body, snippet.Markdown), p.writeDigestOrBadge(data, snippet.Markdown))
}

func (w *writer) executeDraft(template string, data *view.Data) (markdown.Page, error) {
	p := w.newPage(view.Page{Path: data.Path[1:]})
	p.skipCharts = true
	return p.execute(template, data)
}

// writeDigestOrBadge writes a week's or an owner's digest, or the badge of whatever has one.
func (p *page) writeDigestOrBadge(data *view.Data, snippet markdown.Text) error {
	if p.Kind == "week" {
		return p.stage.Write(data.Week.Digest[1:], []byte(snippet))
	}
	if data.Owner != nil {
		return p.stage.Write(data.Owner.Digest[1:], []byte(snippet))
	}
	if data.Badge != "" {
		return p.stage.Write(data.Badge[1:], p.view.Badge(p.Subject))
	}
	return nil
}

func (p *page) write(body markdown.Page, snippet markdown.Text) error {
	html, err := p.layOut(body, snippet)
	if err != nil {
		return err
	}
	if err := p.stage.Write(p.Path, html); err != nil || !p.hasMarkdown() {
		return err
	}
	if p.view.Site.Simulated {
		body.Markdown += "\n*Simulated data: no build, test or issue here is real.*\n"
	}
	return p.stage.Write(view.Sibling("", p.Path, ".md"), []byte(body.Markdown))
}

// hasMarkdown is false for the pages that are tools or signposts, with nothing to paste.
// It is also false for builds, which would double the largest folder of the site.
func (p *page) hasMarkdown() bool {
	return p.Kind != "search" && p.Kind != view.BuildKind && (p.Kind != view.MovedKind || p.HasMarkdown) && p.Path != view.NotFoundPath
}

func (p *page) execute(template string, data *view.Data) (markdown.Page, error) {
	document, err := p.theme.execute(template, data)
	if err != nil {
		return markdown.Page{}, err
	}
	return p.convert(document)
}

func (p *page) convert(document markdown.Document) (markdown.Page, error) {
	document.Links = p.links
	document.Expand = p.expand
	return p.converter.Convert(document)
}

// expand answers a block. One whose subject this history lacks only warns:
// tests come and go, and a written page must not stop a nightly job.
func (p *page) expand(block markdown.Block) (markdown.Expansion, error) {
	answer := p.table
	if block.Kind == "chart" {
		answer = p.chart
	}
	expansion, err := answer(block)
	if _, missing := errors.AsType[view.MissingError](err); missing {
		p.log.Say("%v", err)
		return p.expansionOf(&table.Table{Empty: "There is no data for this " + block.Kind + "."}), nil
	}
	return expansion, err
}

func (p *page) table(block markdown.Block) (markdown.Expansion, error) {
	t, whole, err := p.view.Table(p.Subject, block)
	switch {
	case whole == nil || p.stage == nil || p.content.hasPage(whole.Path):
	case whole.Kind == view.MovedKind:
		p.shortLists.Store(whole.Path, *whole)
	default:
		if _, written := p.lists.LoadOrStore(whole.Path, true); !written {
			err = p.writeGeneratedPage(*whole)
		}
	}
	if err != nil {
		return markdown.Expansion{}, err
	}
	if whole != nil && p.stage != nil && p.Path == view.FrontPath {
		p.leadOnFrom(view.FormerLists(*whole))
	}
	return p.expansionOf(t), nil
}

// leadOnFrom keeps the paths of earlier lists working. A list that this site has takes the place of its signpost.
func (p *page) leadOnFrom(lists []view.Page) {
	for _, list := range lists {
		if !p.content.hasPage(list.Path) {
			p.shortLists.LoadOrStore(list.Path, list)
		}
	}
}

func (p *page) expansionOf(t *table.Table) markdown.Expansion {
	return markdown.Expansion{HTML: t.HTML(p.links), Markdown: t.Markdown(p.links)}
}

// chart draws a chart into the page, and into a file for its Markdown. With nothing to draw, it leaves nothing.
func (p *page) chart(block markdown.Block) (markdown.Expansion, error) {
	if known, ok := p.charts[block.String()]; ok {
		return known, nil
	}
	c, data, err := p.view.Chart(p.Subject, block, p.links)
	if err != nil || c == nil {
		return markdown.Expansion{}, err
	}
	html, err := c.HTML(len(p.charts)+1, p.theme.hasChartRuntime())
	if err != nil {
		return markdown.Expansion{}, fmt.Errorf("%s: %w", p.Path, err)
	}
	p.drawn[data]++
	if p.drawn[data] > 1 {
		data += "-" + strconv.Itoa(p.drawn[data])
	}
	file := view.Sibling("charts", p.Path, "."+data+".svg")
	image := markdown.Image(c.Alternative(), p.links.Portable("/"+file))
	p.charts[block.String()] = markdown.Expansion{HTML: html, Markdown: image}
	if !p.skipCharts {
		err = p.stage.Write(file, c.File())
	}
	return p.charts[block.String()], err
}
