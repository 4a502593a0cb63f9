package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"slices"
	"time"

	"flakeboard/internal/site/markdown"
	"flakeboard/internal/site/view"
)

const (
	feedPath  = "feed.xml"
	feedWeeks = 12
)

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	Title   string      `xml:"title"`
	ID      string      `xml:"id"`
	Updated time.Time   `xml:"updated"`
	Author  string      `xml:"author>name"`
	Links   []atomLink  `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	Title   string      `xml:"title"`
	ID      string      `xml:"id"`
	Updated time.Time   `xml:"updated"`
	Link    atomLink    `xml:"link"`
	Summary string      `xml:"summary"`
	Content atomContent `xml:"content"`
}

type atomContent struct {
	Type string `xml:"type,attr"`
	HTML string `xml:",chardata"`
}

// writeFeed writes the digests of the newest weeks as an Atom feed.
func (w *writer) writeFeed() error {
	site := w.view.Site
	feed := atomFeed{
		Title: site.Title, ID: feedID(site, feedPath), Author: site.Title,
		Updated: cmp.Or(site.End, time.Unix(0, 0).UTC()),
		Links:   []atomLink{{"self", site.BaseURL + feedPath}, {"alternate", site.BaseURL + view.FrontPath}},
	}
	weeks := w.view.WeekPages()
	for _, week := range slices.Backward(weeks[max(0, len(weeks)-feedWeeks):]) {
		entry, err := w.feedEntry(week)
		if err != nil {
			return err
		}
		feed.Entries = append(feed.Entries, entry)
	}
	text, err := xml.MarshalIndent(feed, "", " ")
	if err != nil {
		return err
	}
	return w.stage.Write(feedPath, slices.Concat([]byte(xml.Header), text, []byte("\n")))
}

func (w *writer) feedEntry(week view.Page) (atomEntry, error) {
	site := w.view.Site
	data, err := w.view.Data(week)
	if err != nil {
		return atomEntry{}, err
	}
	// The week's own page writes any chart that the digest has; here only its address is wanted.
	p := w.newPage(week)
	p.links.Page = feedPath
	p.skipCharts = true
	digest, err := p.execute("snippets/"+week.Snippet+".md", data)
	if err != nil {
		return atomEntry{}, err
	}
	// The published Markdown has absolute links and plain tables, which is what a feed reader can show.
	content, err := w.converter.Convert(markdown.Document{Source: digest.Markdown, Links: p.links, Expand: p.expand})
	// A finished week is a new entry, so that readers who saw it in progress are told.
	id, updated := week.Path, data.Week.End
	if data.Week.InProgress {
		id, updated = id+"#in-progress", site.End
	}
	return atomEntry{
		Title: digest.Title, ID: feedID(site, id), Updated: updated, Summary: digest.Lead,
		Link: atomLink{"alternate", site.BaseURL + week.Path}, Content: atomContent{"html", content.HTML},
	}, err
}

// feedID is a lasting address for a path, even on a site that does not know its own.
func feedID(site *view.Site, path string) string {
	if site.BaseURL != "" {
		return site.BaseURL + path
	}
	sum := sha256.Sum256([]byte(site.Title))
	return fmt.Sprintf("urn:flakeboard:%x:%s", sum[:8], path)
}
