package report

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/history"
)

// Suspects are the commits between two builds. It is zero where the builds bound no range.
type Suspects struct {
	// From is the last revision before the range, and To the last in it.
	From, To string
	// URL is the page that compares them, or empty.
	URL string
	// Commits are the first few of Count: the nearest to the tests first, and then the newest.
	Commits []Suspect
	Count   int
	// Whole means that the source has described every commit that it announced between the two.
	Whole bool
	// OtherBranches means that the source also builds other branches, whose commits it does not tell apart.
	OtherBranches bool
}

// Suspect is one commit. Its URL may be empty.
type Suspect struct {
	Revision, Subject, URL string
	Touches                Touch
}

// Touch is how near to a test a commit has changed something.
type Touch uint8

// The nearer is the greater.
const (
	TouchesNeither Touch = iota
	TouchesFolder
	TouchesFile
)

// CommitLog is the commits that the sources have described.
type CommitLog struct {
	past     *Past
	bySource map[string][]history.Commit
	locator  func() *testname.Locator
	branches func() branchIndex
}

func newCommitLog(p *Past) (l *CommitLog, err error) {
	l = &CommitLog{past: p}
	l.locator, l.branches = sync.OnceValue(l.locatorOfCommits), sync.OnceValue(l.indexBranches)
	l.bySource, err = p.store.Commits()
	return l, err
}

// SuspectWindow is when a test broke, or when its flake got worse or came back, or else when the flake began.
func (m *Stats) SuspectWindow() trend.Window {
	if m.Status == state.Broken || m.Status == state.Worse || m.Status == state.Returned {
		return m.Window()
	}
	return m.Onset()
}

// branchIndex tells on which branches the sources have built each revision. A try build's is tryBranch.
type branchIndex struct {
	ofRevision, ofSource map[string][]string
}

const tryBranch = "\x00"

// locatorOfCommits knows the folders that commits have touched, and the files that are called as tests are.
func (l *CommitLog) locatorOfCommits() *testname.Locator {
	seen := map[string]bool{}
	var paths []string
	for _, commits := range l.bySource {
		for _, commit := range commits {
			for file := range strings.SplitSeq(commit.Files, "\n") {
				folder, name := path.Split(file)
				if !strings.Contains(name, "test") && !strings.Contains(name, "Test") {
					file = folder
				}
				if !seen[file] {
					seen[file] = true
					paths = append(paths, file)
				}
			}
		}
	}
	return testname.NewLocator(l.past.History.Tests, paths)
}

func (l *CommitLog) indexBranches() branchIndex {
	x := branchIndex{map[string][]string{}, map[string][]string{}}
	add := func(to map[string][]string, key, branch string) {
		if known := to[key]; !slices.Contains(known, branch) {
			to[key] = append(known, branch)
		}
	}
	for i := range l.past.History.Builds {
		build := &l.past.History.Builds[i]
		branch := build.Branch
		if build.Try {
			branch = tryBranch
		}
		if build.Position != 0 && branch != "" {
			add(x.ofRevision, build.Revision, branch)
			add(x.ofSource, build.Source, branch)
		}
	}
	return x
}

// SuspectsIn returns the range in which something happened to some tests, with at most so many of its commits.
func (l *CommitLog) SuspectsIn(window trend.Window, most int, tests ...history.TestID) Suspects {
	window = l.past.OnMainLine(window)
	if window.After == history.NoBuild || window.By == history.NoBuild {
		return Suspects{}
	}
	after, by := l.past.Build(window.After), l.past.Build(window.By)
	isPlaced := after.Source == by.Source && after.Position != 0 && by.Position != 0
	if after.Revision == "" || by.Revision == "" || after.Revision == by.Revision ||
		after.Branch != by.Branch && after.Branch != "" && by.Branch != "" || isPlaced && after.Position > by.Position {
		return Suspects{}
	}
	s := Suspects{From: after.Revision, To: by.Revision, URL: l.forgeURL("compare", after.Revision, by.Revision)}
	commits, whole := l.past.clones.graph.Between(after.Revision, by.Revision)
	if s.Whole = whole; !whole && isPlaced {
		// A shallow clone may know fewer of the commits than the CI server does.
		if listed := l.listedBetween(&s, after, by); len(listed) > 0 {
			commits = listed
		}
	}
	if s.Count = len(commits); most > 0 && s.Count > 0 {
		s.Commits = l.nearest(commits, most, tests)
	}
	return s
}

// listedBetween returns the commits that the builds' own source lists between them, newest first. It sets the doubts in s.
func (l *CommitLog) listedBetween(s *Suspects, after, by *history.BuildRecord) (between []history.Commit) {
	commits, from, to := l.bySource[by.Source], after.Position, by.Position
	if isPlacedByClone := l.past.clones.graph.Position(by.Revision) == to; isPlacedByClone || len(commits) == 0 {
		return nil
	}
	upTo := func(position int64) int {
		return sort.Search(len(commits), func(i int) bool { return commits[i].Position > position })
	}
	commits = commits[upTo(from):upTo(to)]
	s.Whole = int64(len(commits)) == to-from
	branches := l.branches()
	between = slices.Grow(between, len(commits))
	for _, commit := range slices.Backward(commits) {
		built := branches.ofRevision[commit.Revision]
		if len(built) == 0 || by.Branch == "" {
			s.OtherBranches = len(branches.ofSource[by.Source]) > 1
		} else if !slices.Contains(built, by.Branch) {
			continue
		}
		between = append(between, commit)
	}
	return between
}

// nearest returns at most so many commits, the nearest to the tests first.
func (l *CommitLog) nearest(commits []history.Commit, most int, tests []history.TestID) (suspects []Suspect) {
	touch := l.touchOf(tests)
	for _, commit := range commits {
		suspects = append(suspects, Suspect{Revision: commit.Revision, Subject: commit.Subject, Touches: touch(commit)})
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.Touches, a.Touches) })
	suspects = suspects[:min(most, len(suspects))]
	for i := range suspects {
		commit := &suspects[i]
		commit.Subject = l.past.masker.Mask(commit.Subject)
		commit.URL = l.forgeURL("commit", commit.Revision)
	}
	return suspects
}

// touchOf returns a function that says how near to any of some tests a commit has come.
func (l *CommitLog) touchOf(tests []history.TestID) func(history.Commit) Touch {
	const mostTests = 200
	files, folders := map[string]bool{}, map[string]bool{}
	for _, test := range tests[:min(len(tests), mostTests)] {
		if test == history.NoTest {
			continue
		}
		for _, file := range l.filesOf(l.past.History.Tests[test]) {
			folder, _ := path.Split(file)
			files[file] = true
			folders[folder] = folder != ""
		}
	}
	return func(commit history.Commit) (touch Touch) {
		if len(files) == 0 {
			return TouchesNeither
		}
		for file := range strings.SplitSeq(commit.Files, "\n") {
			if files[file] || files[strings.TrimSuffix(file, path.Ext(file))] {
				return TouchesFile
			}
			if folder, _ := path.Split(file); folders[folder] {
				touch = TouchesFolder
			}
		}
		return touch
	}
}

// forgeURL is the repository's page of a commit, or of a comparison. It is empty unless each revision is git's.
func (l *CommitLog) forgeURL(page string, revisions ...string) string {
	const wholeHash = 40
	repository := l.past.repositoryURL()
	var hashes []string
	for _, revision := range revisions {
		hash := history.HashIn(revision)
		// Digits alone are more likely a build's number, a date, or a revision of Subversion.
		if repository == "" || hash == "" || len(revision) < wholeHash && strings.Trim(revision, "0123456789") == "" {
			return ""
		}
		hashes = append(hashes, hash)
	}
	return forgePage(repository, page, strings.Join(hashes, "..."))
}
