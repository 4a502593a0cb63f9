package view

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/site/markdown"
	"flakeboard/internal/text/plain"
)

const (
	maxReportedTests   = 20
	maxReportedBuilds  = 5
	maxReportedCommits = 3
	maxReportedOutput  = 2500
	// maxReportedNames is in bytes, and keeps a draft within the 65,536 characters of a GitHub issue.
	maxReportedNames = 40_000
	// maxAddress leaves room for GitHub's login, which encodes the address again.
	maxAddress = 5900
)

// Execute runs one of the theme's templates.
type Execute func(template string, data *Data) (markdown.Page, error)

// drafted is a draft in words.
type drafted struct {
	once   sync.Once
	report *Report
	text   markdown.Page
	err    error
}

// draft puts a draft issue into words. It does so once, however many pages show the draft.
func (v *View) draft(subject *report.Draft, execute Execute) (*Report, markdown.Page, error) {
	d := v.drafts[subject]
	d.once.Do(func() {
		if d.report, d.err = v.draftData(subject); d.err == nil {
			d.text, d.err = v.finish(subject, d.report, execute)
		}
	})
	return d.report, d.text, d.err
}

func (v *View) draftData(subject *report.Draft) (*Report, error) {
	cause := subject.Cause
	hasUsualError := func(i int32) bool {
		return cause.Signature != nil && v.History.Failures[i].Signature == cause.Signature.ID
	}
	shown := keep(subject.Failures, hasUsualError)
	if len(shown) == 0 {
		shown = subject.Failures
	}
	group, err := v.NewestOutput(shown)
	if err != nil {
		return nil, err
	}
	draft := &Report{
		Platform: listed(transform(subject.Platforms, func(p *report.Platform) string { return p.Name }), 2),
		Count:    cause.TestCount, Output: v.output(group), Path: "/" + cause.Path, FailsWith: cause.Error,
		Verdict: v.causeSentence(cause), Rates: v.otherRates(cause.Flake), OfMachine: cause.OfMachine,
		Facts: transform(slices.Concat(whereFacts(cause.Flake), v.courseFacts(cause.Flake)), withoutLinks),
		Where: whereSentence(cause.Flake), Course: v.courseSentences(cause.Flake), Owners: cause.Owners(),
		Bond: when(cause.HasPage(), "%s", bondSentence(cause)), Mark: report.CauseMark + " " + cause.Key,
	}
	if cause.Signature != nil && !slices.ContainsFunc(shown, hasUsualError) {
		draft.FailsWith = ""
	}
	if !cause.OfMachine {
		if draft.Repeat, err = v.repeatCommand(cause.Lead()); err != nil {
			return nil, err
		}
	}
	draft.Output.Text = bothEnds(draft.Output.Text, maxReportedOutput)
	if draft.Output.Build.Name != "" {
		draft.Output.Build = v.ciLink(group.OutputBuild)
	}
	draft.Suspects, draft.Clues = v.suspectsData(cause.Flake), v.cluesData(cause.Flake)
	commits := v.SuspectsIn(cause.SuspectWindow(), maxReportedCommits, cause.TestIDs()...).Commits
	draft.Commits = transform(commits, func(c report.Suspect) Link {
		return Link{sentences(shortRevision(c.Revision), plain.Clip(c.Subject, 80)), c.URL}
	})
	room := maxReportedNames
	for i, counted := range cause.Tests {
		test := counted.Item
		if room -= len(test.Name); i >= maxReportedTests && room > 0 {
			draft.OtherTests = append(draft.OtherTests, test.Name)
		} else if i < maxReportedTests {
			draft.Tests = append(draft.Tests, ReportedTest{
				Link: Link{test.Name, "/" + test.Path}, Platforms: test.FlakyPlatforms(),
				Rate: Rate(test.Headline.Rate), Period: days(test.Headline.From, test.Headline.To),
				FirstSeen: v.TimeOf(test.FirstSeen), LastSeen: v.TimeOf(test.LastSeen),
				Change: when(test.Status != state.Steady, "%s", v.courseSentences(&test.Flake)),
			})
		}
		for _, issue := range test.Issues {
			link := Link{issueName(issue), cmp.Or(webAddress(issue.URL), when(v.Site.BaseURL != "", "/%s", issue.Path))}
			if len(draft.Related) < maxReportedBuilds && !slices.Contains(draft.Related, link) {
				draft.Related = append(draft.Related, link)
			}
		}
	}
	draft.Unnamed = draft.Count - len(draft.Tests) - len(draft.OtherTests)
	builds := slices.Compact(transform(subject.Failures, func(i int32) history.BuildID { return v.History.Failures[i].Build }))
	draft.Builds = transform(first(builds, maxReportedBuilds), func(id history.BuildID) Link {
		link := v.ciLink(id)
		return Link{link.Name + ", " + v.dateOf(id), link.Path}
	})
	return draft, nil
}

// bothEnds shortens output by whole lines from its middle, where the least is said.
func bothEnds(output string, limit int) string {
	if len(output) <= limit {
		return output
	}
	head, tail := output[:limit/2], output[len(output)-limit/2:]
	if i := strings.LastIndexByte(head, '\n'); i > 0 {
		head = head[:i]
	}
	if _, rest, found := strings.Cut(tail, "\n"); found && rest != "" {
		tail = rest
	}
	return strings.ToValidUTF8(head+"\n[…]\n"+tail, "")
}

// finish gives a report its text, and a link that opens a new issue with it. The text's title is the issue's.
func (v *View) finish(subject *report.Draft, draft *Report, execute Execute) (markdown.Page, error) {
	word := func(draft *Report) (markdown.Page, error) {
		lead := subject.Cause.Lead()
		return execute("snippets/report.md", &Data{Site: v.Site, Path: draft.Path, Test: &Test{
			Name: lead.Name, Path: "/" + lead.Path, Status: lead.Status.String(), Verdict: v.verdictSentence(lead),
			Course: v.courseSentences(&lead.Flake), Rate: Rate(lead.Rate), Try: Rate(lead.Try), Report: draft,
		}})
	}
	text, err := word(draft)
	draft.Markdown = string(text.Markdown)
	tracker := v.Config.Tracker.URL
	if err != nil || tracker == "" {
		return text, err
	}
	form, titleKey, bodyKey := tracker+"/issues/new?", "title", "body"
	if strings.Contains(tracker, "gitlab") {
		form, titleKey, bodyKey = tracker+"/-/issues/new?", "issue[title]", "issue[description]"
	}
	form += url.Values{titleKey: {titleOf(text)}}.Encode() + "&" + url.QueryEscape(bodyKey) + "="
	linked := text
	if len(form)+len(url.QueryEscape(bodyOf(text))) > maxAddress {
		linked, err = word(shortened(*draft))
	}
	draft.NewIssue = form + url.QueryEscape(fitAddress(bodyOf(linked), draft.Mark, maxAddress-len(form)))
	return text, err
}

// shortened still names every test, but gives the figures of only a few.
func shortened(draft Report) *Report {
	const few, output = 3, 700
	names := transform(draft.Tests[min(few, len(draft.Tests)):], func(test ReportedTest) string { return test.Name })
	draft.Tests, draft.OtherTests = first(draft.Tests, few), append(names, draft.OtherTests...)
	draft.Builds = first(draft.Builds, few)
	draft.Output.Text = bothEnds(draft.Output.Text, output)
	return &draft
}

func titleOf(text markdown.Page) string { return quietTitle(plain.Clip(text.Title, 200)) }

// quietTitle keeps a test's name, such as "@smoke logs in", from mentioning a user in a draft's title.
func quietTitle(title string) string { return string(markdown.Quiet(markdown.Text(title))) }

func bodyOf(text markdown.Page) string {
	body := string(text.Markdown)
	if strings.HasPrefix(body, "# ") {
		_, body, _ = strings.Cut(body, "\n\n")
	}
	return body
}

// fitAddress cuts Markdown to what an address has room for: at the end of a line, and never within a fence.
func fitAddress(body, mark string, room int) string {
	if len(url.QueryEscape(body)) <= room {
		return body
	}
	notice := "\n(The rest did not fit in a link. Copy it from the page that this came from.)\n\n" + mark + "\n"
	var kept strings.Builder
	outsideFence, inFence := 0, false
	room -= len(url.QueryEscape(notice))
	for line := range strings.Lines(body) {
		if room -= len(url.QueryEscape(line)); room < 0 {
			break
		}
		kept.WriteString(line)
		if inFence = inFence != strings.HasPrefix(line, "```"); !inFence {
			outsideFence = kept.Len()
		}
	}
	return kept.String()[:outsideFence] + notice
}

// withoutLinks puts the names of a fact's links into its value. A draft is read where the site's paths lead nowhere.
func withoutLinks(f Fact) Fact {
	names := transform(f.Links, func(link Link) string { return link.Name })
	return newFact(f.Label, sentences(f.Value, listed(names, len(names))))
}
