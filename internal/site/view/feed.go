package view

import (
	"slices"

	"flakeboard/internal/report"
)

// FeedPath is that of the whole site's feed.
const FeedPath = "feed.xml"

const (
	feedWeeks = 12
	// ownerFeedEntries keeps hundreds of feeds cheap, and is a month for a reader to catch up.
	ownerFeedEntries = 4
)

// Feed is some weeks' digests.
type Feed struct {
	// Page is the path of the page that it follows.
	Path, Title, Page string
	// Entries are newest first.
	Entries []FeedEntry
}

// FeedEntry is the Snippet of a page. Its ID is a path that stays the same while its week goes by.
type FeedEntry struct {
	ID string
	Page
}

// Feeds lists the site's feed and each owner's. To spare memory, each is worked out only when it is called for.
func (v *View) Feeds() []func() Feed {
	feeds := []func() Feed{v.siteFeed}
	for _, o := range v.Owners {
		feeds = append(feeds, func() Feed { return v.ownerFeed(o) })
	}
	return feeds
}

func (v *View) siteFeed() Feed {
	feed := Feed{Path: FeedPath, Title: v.Site.Title, Page: FrontPath}
	for _, page := range slices.Backward(last(v.weekPages(), feedWeeks)) {
		feed.Entries = append(feed.Entries, FeedEntry{page.Path, page})
	}
	return feed
}

func ownerFeedPath(o *report.Owner) string { return Sibling("", o.Path, ".xml") }

func (v *View) ownerFeedTitle(o *report.Owner) string { return v.Site.Title + ": " + shortName(o.Name) }

// FeedOf returns the feed that a page advertises: the owner's feed on an owner's page, or else the site's feed.
func (v *View) FeedOf(page Page) Link {
	if s, ok := page.Subject.(ownerSubject); ok && s.Path != "" {
		return Link{v.ownerFeedTitle(s.Owner), ownerFeedPath(s.Owner)}
	}
	return Link{v.Site.Title, FeedPath}
}

// ownerFeed leaves out the weeks in which nothing happened to the owner's tests.
func (v *View) ownerFeed(o *report.Owner) Feed {
	feed := Feed{Path: ownerFeedPath(o), Title: v.ownerFeedTitle(o), Page: o.Path}
	owned := v.owned[o]()
	for _, w := range slices.Backward(last(owned.Weeks, feedWeeks)) {
		hasNews := owned.harm[w.Index].Flaky+len(owned.EventsIn(w.Span)) > 0
		if hasNews && len(feed.Entries) < ownerFeedEntries {
			feed.Entries = append(feed.Entries, FeedEntry{o.Path + "#" + w.Name, ownerPage(o, v.Weeks[w.Index])})
		}
	}
	return feed
}
