package render

import (
	"encoding/xml"
	"path"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"flakeboard/internal/history"
)

func newOwnedFarm(t *testing.T, settings string) *testSite {
	t.Helper()
	s := newFarm(t, settings+"\n[owners]\ncodeowners = 'CODEOWNERS'")
	s.write("CODEOWNERS", "/kiln/test/Net/ @kiln/net @ann\n/kiln/test/Parse/ @parser\n/kiln/test/Cache/mended.test @ann\n")
	issue := flakeReport(40, "Net/bind.test", 0)
	issue.Assignees = []string{"user7"}
	s.fill(nil, []history.Issue{issue})
	return s
}

func (p published) feed(glob string) (feed atomFeed) {
	p.t.Helper()
	must(p.t, xml.Unmarshal([]byte(p.files[p.find(glob)]), &feed))
	return feed
}

func TestEachOwnerHasAPageADigestAndAFeed(t *testing.T) {
	site := newOwnedFarm(t, withAddresses).render()
	site.has("index.html", `href="owners/index.html">Owners<`)
	// Of the builds from 16 March on, bind.test fails 13 and listen.test is retried in 7 others.
	site.has("owners/kiln-net-??????????.md", "tests flaked in 19 of 208 builds from 16 Mar to 10 Apr 2026",
		"| 2 | 19 | 13 |", "Net/bind.test", "| user7 |", "! Cache/", "! Parse/")
	site.has("owners/kiln-net-*.digest.md", "2026-W15", "address already in use (2 tests)", "Net/bind.test and 1 other test", "! Cache/")
	site.has("owners/ann-??????????.md", "Cache/mended.test", "Net/bind.test")
	site.has("owners/parser-??????????.md", "tests did not flake", "## Still broken", "Parse/broken.test")
	site.has("owners/index.md", "The flaky tests of [`@", "recently cost the most builds")
	site.has("builders/index.md", "Flakes cost the most builds on [", "[Platforms]")
	site.has("platforms/index.md", "Flakes cost the most builds on [windows-arm64]", "ordered by the number of red builds")
	site.has("owners/index.md", "@kiln/net", "no owner", "Cache/unmended.test", "! Cache/mended.test")
	site.has("tests/kiln-net-bind-*.md", "kiln/net]("+baseURL+"owners/kiln-net-", "| Assigned to | user7")
	site.has("tests/index.html", "no owner", "assigned to user7")

	if feed := site.feed("owners/parser-*.xml"); len(feed.Entries) != 1 ||
		!strings.Contains(feed.Entries[0].Content.HTML, "Parse/broken.test") {
		t.Errorf("an owner with one regression has the entries %+v", feed.Entries)
	}
	entries := site.feed("owners/kiln-net-*.xml").Entries
	if len(entries) != 4 || entries[0].ID == entries[1].ID || !strings.Contains(entries[1].Summary, "to 5 Apr 2026") {
		t.Errorf("the entries are %+v", entries)
	}
	for file := range site.files {
		if path.Ext(file) != ".md" {
			continue
		}
		for node := range site.document(file).Descendants() {
			if node.Type == html.TextNode && mentionsSomeone(node) {
				t.Errorf("%s would notify someone: %.200q", file, node.Data)
			}
		}
	}
}

func TestAnOwnersPageAdvertisesTheOwnersFeed(t *testing.T) {
	site := newOwnedFarm(t, "").render()
	site.has("owners/ann-*.html", `href="../`+site.find("owners/ann-*.xml")+`">`+"\n</head>")
	site.has("owners/index.html", `href="../feed.xml">`+"\n</head>")
}

func TestTheMenuHasSevenEntriesAtMost(t *testing.T) {
	site := newOwnedFarm(t, "").render()
	_, menu, _ := strings.Cut(site.files["index.html"], "<nav")
	if menu, _, _ = strings.Cut(menu, "</nav>"); strings.Count(menu, "<a ") != 7 {
		t.Errorf("the menu is %s", menu)
	}
	site.has("weeks/index.html", `aria-current="true">Trends<`)
	site.has("platforms/index.html", `aria-current="true">Builders<`)
	site.has("quarantine.html", `aria-current="true">Tests<`)
}

func TestAnOwnersFeedLinksFromItsOwnFolder(t *testing.T) {
	site := newOwnedFarm(t, "").render()
	page := site.find("owners/ann-*.html")
	if entry := site.feed("owners/ann-*.xml").Entries[0]; entry.Link.Href != path.Base(page) ||
		!strings.Contains(entry.Content.HTML, `href="../causes/`) {
		t.Errorf("the entry is %+v", entry)
	}
}

func TestWrittenPagesUnderOwnersStay(t *testing.T) {
	s := newOwnedFarm(t, "")
	s.write("content/owners/index.md", "# Who is who\n\n```table\ndata = 'owners'\n```")
	s.write("content/owners/ann.md", "# Ann\n\n```table\ndata = 'flakes'\nowner = 'Ann'\nweek = '2026-W10'\n```")
	site := s.render()
	site.has("owners/index.md", "# Who is who", "@parser")
	site.has("owners/ann.md", "# Ann", "Cache/mended.test", "! unmended")
}

func TestASiteWithoutOwnersSaysNothingOfThem(t *testing.T) {
	for file, text := range newFarm(t, "").render().files {
		if path.Ext(file) == ".html" && file != "reading-the-numbers.html" && (strings.HasPrefix(file, "owners/") || strings.Contains(text, ">Owner")) {
			t.Errorf("%s speaks of owners", file)
		}
	}
}

func TestOwnersOfTestsThatOnlyIssuesName(t *testing.T) {
	s := newSite(t, "[[test]]\nname = '*bind.test'\nowner = 'Net team'")
	s.fill(nil, []history.Issue{flakeReport(1, "Kiln :: Net/bind.test", 0)})
	s.render().has("owners/net-team-??????????.md", "There are no builds yet", "Net/bind.test")
}

func TestAWeekIsOneEntryOfTheFeedWithItsNote(t *testing.T) {
	s := newSite(t, withAddresses)
	s.write("content/note.md", "+++\nweek = '2026-W10'\n+++\nThe mirror moved; see the [rota](rota.md).")
	s.write("content/rota.md", "# Rota")
	builds := buildsOf("linux", 9*buildsADay, plannedTest{"Kiln :: a.test", "", false, never})
	s.fill(builds[:3*buildsADay], nil)
	early := s.render().feed("feed.xml").Entries[0]
	s.fill(builds[3*buildsADay:], nil)
	site := s.render()
	late := site.feed("feed.xml").Entries[1]
	if early.ID != baseURL+"weeks/2026-W10.html" || late.ID != early.ID || !late.Updated.After(early.Updated) {
		t.Errorf("the entry was %s at %v, and is %s at %v", early.ID, early.Updated, late.ID, late.Updated)
	}
	site.has("weeks/2026-W10.digest.md", "The mirror moved; see the [rota]("+baseURL+"rota.html)")
	if !strings.Contains(late.Content.HTML, "The mirror moved") {
		t.Errorf("the entry lacks the note: %s", late.Content.HTML)
	}
}
