package view

import (
	"time"

	"flakeboard/internal/site/markdown"
)

// The types in this file are what a theme's templates see. Their names are
// promised, and docs/themes.md lists each. Every string is plain text.

// Data is the dot of a page's or a snippet's template. Of the subjects, only the page's own is set.
type Data struct {
	Site *Site
	// Path is the page's, and Badge its badge's, where it has one. Both start with a slash.
	Path, Badge string
	// Notes are what the content folder has for this week or test.
	Notes   markdown.Text
	Week    *Week
	Quarter *Quarter
	Owner   *Owner
	Test    *Test
	Cause   *Cause
	Place   *Place
	Issue   *Issue
	Build   *Build
	// Update is set beside Issue, for a comment on it.
	Update *Update
	// List is set on a page that holds the whole of a list, and Headline on the front page.
	List     *List
	Headline *Headline
	// LastFullWeek is set while Week is in progress, if the history covers the week before it.
	LastFullWeek *Week
	// Successor is set on a page that has moved.
	Successor *Link
}

// Site is the whole site.
type Site struct {
	Title, BaseURL string
	Simulated      bool
	// Start and End bound the builds, and are zero without any.
	Start, End time.Time
	// Rate is builds that a flake hit, among those that count.
	Rate                              Rate
	Builds, Builders, Platforms       int
	FlakyTests, ReportedTests, Issues int
	// Causes leaves out the Summaries, which are the rows that are a job's result.
	Causes    int
	Summaries []Link
	// RecentWeeks is how many weeks a list of recent flakes should cover. Ranking is what flakes are ranked by.
	RecentWeeks int
	Ranking     string
	// HasIssues is false without a source of issues, when nothing is known of what is tracked.
	HasIssues bool
	// TryFlakes counts the tests that flaked in try builds.
	TryFlakes int
	// LeftOut counts the inputs that collection could not read.
	LeftOut int
	// Caveats are sentences on what the logs do not tell.
	Caveats []string
	// Uncounted has a line for each reason why builds count towards no rate, with the number of those builds.
	Uncounted []string
	// BrokenTests counts the tests that are broken on any builder.
	BrokenTests int
	// Progress is sentences on whether it is getting better.
	Progress   string
	Quarantine *Quarantine
	Costliest  Costliest
	// Silent are the builders that have stopped building, the latest first.
	Silent []Link
	// Unmatched are sentences on the rules in site.toml that match nothing.
	Unmatched []string
	// Renames holds the tables for site.toml that would join the tests which seem to have been renamed.
	Renames string
	// Joined lists the renames that were detected and joined, newest first.
	Joined []Joined
}

// Headline is the period of the front page.
type Headline struct {
	// Period is like "from 7 to 11 Sep 2026".
	Period string
	Weeks  int
	Rate   Rate
	// These are as for a Week.
	Answer, Lead, Change, Harm string
	// Worst is the cause that has cost most in the period, or nil.
	Worst *Link
}

// List is the whole of a list that a page cuts short. Data, Weeks and Columns are its block's keys.
type List struct {
	Title   string
	Subject *Link
	Data    string
	Weeks   int
	Columns []string
}

// Link is a name and where it leads: a path from the site's root, an address on the web, or nowhere.
type Link struct{ Name, Path string }

// Rate prints as "3.1% (12 of 387)".
type Rate struct{ Flaky, Runs int }

// Week is an ISO week.
type Week struct {
	// Name is like "2026-W37", and Dates like "7 to 13 September 2026".
	Name, Dates, Path string
	// Digest is the path of its digest.
	Digest string
	// Start is its Monday, and End the next one.
	Start, End time.Time
	// Period is the days of it that the history covers, like "from 7 to 11 Sep 2026".
	Period     string
	InProgress bool
	Rate       Rate
	// Answer is "Better", "Worse", "No clear change" or "Too few builds to tell". Lead is a sentence with the lead figure.
	Answer, Lead string
	// Change is a sentence that compares it with the week before, and Harm one on its red builds.
	Change, Harm         string
	Previous, Next       *Link
	Regressions, Outages int
	// Broken counts the regressions that had not ended by the week's end.
	Broken int
	// Suspected counts the Regressions whose commits are known.
	Suspected int
}

// Test is a test that has a page.
type Test struct {
	Name, Path, Status string
	// Verdict is one sentence: whether it is flaky, how often and where. Course says since when, and how it is going.
	Verdict, Course string
	// Where is the evidence for its place, and Tally counts its failures. Both are sentences, or empty.
	Where, Tally string
	// Facts say where it occurs, since when, and what to do. Rates break its rate down.
	Facts, Rates []Fact
	// Repeat is the shell command that reproduces its flake, or empty.
	Repeat string
	// Brief marks a test that has never flaked, has no issue, and has not failed recently.
	Brief bool
	// Summary marks a row that is a job's result.
	Summary bool
	// Causes are those of its causes that have a page of their own.
	Causes  []Link
	Caveats []string
	// DiffersBeforeMerge means that Try and MainLine clearly differ.
	DiffersBeforeMerge bool
	MainLine           Rate
	// Rate covers every run. Try is the part in try builds, and MainLine the rest.
	Rate, Try Rate
	// Tracker is the issue that tracks it, or nil. Once that is closed, Fix says whether the fix held.
	Tracker  *Link
	Fix      string
	Issues   int
	Failures int
	// Outputs are the first few of Signatures.
	Outputs    []Output
	Signatures int
	// FormerNames are those that site.toml has joined to it. Rename is the table that would join a likely successor.
	FormerNames []string
	Rename      string
	// Owners lead to their pages. Assignees are those of the Tracker, while it is open.
	Owners    []Link
	Assignees []string
	// Suspects is nil where no commits can be linked or listed.
	Suspects *Suspects
	Clues    []Clue
	// Report is set on a flake that no issue tracks.
	Report *Report
}

// Cause is flaky failures that share a cause. Its fields are as for a Test.
type Cause struct {
	// FailsWith is the line that most of them print, or empty.
	Key, Name, FailsWith, Status string
	// Bond is a sentence on why they are one cause.
	Verdict, Bond, Where, Course, Tally string
	Facts, Rates                        []Fact
	// OfMachine means that it is a fault of the test machines, and not a flake of its tests.
	OfMachine         bool
	Caveats           []string
	Rate              Rate
	Tests, Signatures int
	Tracker           *Link
	Owners            []Link
	Assignees         []string
	Suspects          *Suspects
	Clues             []Clue
	Outputs           []Output
	Report            *Report
}

// Clue is something that goes with a flake. Kind is that of its chart, and Finding is in sentences.
type Clue struct{ Kind, Finding string }

// Output is the failures that share a signature.
type Output struct {
	// Signature is the error. It leads to the page of its cause, if it has one.
	Signature Link
	Weak      bool
	// Summary is a sentence on how many failures there were, and where.
	Summary string
	// Text is one failure's output, from Build. It may be empty.
	Text  string
	Build Link
	// Time is when that build started, and Try whether it was a try build.
	Time time.Time
	Try  bool
}

// Report is a draft issue for a cause that no issue tracks.
type Report struct {
	// Platform names those on which it goes on, and Path is the page of its cause.
	Platform, Path string
	// These are as for a Cause.
	FailsWith, Verdict, Bond, Where, Course string
	Facts, Rates                            []Fact
	OfMachine                               bool
	// Repeat is the shell command that reproduces the flake of its main test, or empty.
	Repeat string
	// Tests, OtherTests and so many Unnamed ones make up Count.
	Tests          []ReportedTest
	OtherTests     []string
	Unnamed, Count int
	Owners         []string
	// Suspects may be nil. Commits are the likeliest few, each with its subject.
	Suspects *Suspects
	Commits  []Link
	Clues    []Clue
	// Related are the issues that name its tests, and do not track it.
	Related []Link
	// Mark must be in the text, for the issue to be known once it has been opened.
	Mark   string
	Builds []Link
	Output Output
	// Markdown and NewIssue are what snippets/report.md makes of the rest. NewIssue is empty without a tracker.
	Markdown, NewIssue string
}

// ReportedTest is one test in a Report.
type ReportedTest struct {
	Link
	// Rate is its headline rate, over Period.
	Rate                Rate
	Period              string
	FirstSeen, LastSeen time.Time
	Platforms           []string
	// Change is a sentence on how its rate changed, and is empty for a steady flake.
	Change string
}

// Place is a platform or a builder.
type Place struct {
	Name, Path string
	// Verdict is a sentence on how often flakes hit it, and Change one on its newest week.
	Verdict, Change string
	Rate            Rate
	FlakyTests      int
	// Platform is set for a builder. Worker is a sentence on whether one of its workers stands out.
	Platform *Link
	Worker   string
	Caveats  []string
}

// Issue is a report from the tracker.
type Issue struct {
	// Name is like "#123", and empty without a number.
	Name, Title, Path, URL string
	// State is "open", "closed" or empty.
	State          string
	Opened, Closed time.Time
	Flaky          bool
	// Fix is "held", "too early", "still failing", "disabled", "masked", "broken" or empty.
	Fix string
	// Answer is a few words on how it stands. Explanation follows it, and Evidence is Explanation and the figures.
	Answer, Explanation, Evidence string
	Caveats                       []string
	Tests                         int
	// Measured is whether any of its tests has runs on record.
	Measured bool
	Outputs  []Output
	// Posts are the first few of PostCount.
	Posts     []Post
	PostCount int
}

// Update is what a comment on an open issue adds to its answer.
type Update struct {
	// Latest is a sentence on the newest builds, or empty.
	Latest string
	// Mark must be in the text, for the comment to be known once it has been posted.
	Mark string
}

// Post is the text of an issue, or a comment on it.
type Post struct {
	Author, Text string
	Time         time.Time
}
