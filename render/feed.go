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

// writeFeed writes some digests as an Atom feed.
func (w *writer) writeFeed(digests view.Feed) error {
	site := w.view.Site
	links := markdown.Links{Page: digests.Path, BaseURL: site.BaseURL}
	feed := atomFeed{
		Title: digests.Title, ID: feedID(site, digests.Path), Author: site.Title,
		Updated: cmp.Or(site.End, time.Unix(0, 0).UTC()),
		Links:   []atomLink{{"self", links.Portable("/" + digests.Path)}, {"alternate", links.Portable("/" + digests.Page)}},
	}
	for _, digest := range digests.Entries {
		entry, err := w.feedEntry(digest, links)
		if err != nil {
			return err
		}
		feed.Entries = append(feed.Entries, entry)
	}
	text, err := xml.MarshalIndent(feed, "", " ")
	if err != nil {
		return err
	}
	return w.stage.Write(digests.Path, slices.Concat([]byte(xml.Header), text, []byte("\n")))
}

func (w *writer) feedEntry(entry view.FeedEntry, links markdown.Links) (atomEntry, error) {
	site := w.view.Site
	data, err := w.view.Data(entry.Page, w.executeDraft)
	if err != nil {
		return atomEntry{}, err
	}
	// The page itself writes any chart that its digest has; here only its address is wanted.
	p := w.newPage(entry.Page)
	p.links = links
	p.skipCharts = true
	digest, err := p.execute("snippets/"+entry.Snippet+".md", data)
	if err != nil {
		return atomEntry{}, err
	}
	// The published Markdown has absolute links and plain tables, which is what a feed reader can show.
	content, err := w.converter.Convert(markdown.Document{Source: digest.Markdown, Links: links, Expand: p.expand})
	updated := data.Week.End
	if data.Week.InProgress {
		updated = site.End
	}
	return atomEntry{
		Title: digest.Title, ID: feedID(site, entry.ID), Updated: updated, Summary: digest.Lead,
		Link: atomLink{"alternate", links.Portable("/" + entry.Path)}, Content: atomContent{"html", content.HTML},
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
