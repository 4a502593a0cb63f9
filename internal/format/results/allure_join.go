package results

import (
	"cmp"
	"slices"
	"time"

	"flakeboard/internal/history"
)

// maxRetryPause is the longest pause before a retry. People often leave old results in Allure's folder, and a pass
// on the next day may follow a fix. A second pass over the failed tests starts within the hour in all but huge suites.
const maxRetryPause = time.Hour

// Allure holds the attempts that a File was made from. Allure writes a file for each attempt, so
// only a whole folder tells how a test ended: see JoinAllure.
type Allure struct {
	// IsWholeRun marks a single-file report, which is not joined to the other files of its folder.
	IsWholeRun bool

	format   string
	names    *history.Names
	attempts []allureAttempt
	// globalErrors are failures of hooks, and other errors that belong to no test.
	globalErrors []allureDetails
}

type allureAttempt struct {
	attempt
	// id is that of the attempt's file. isSummary marks an attempt as another file lists it.
	id        string
	isSummary bool
	// isUnfinished marks a result that has no end and no historyId. allure-jest writes it when a hook fails before the test.
	isUnfinished bool
	// retry is the adapter's number for the attempt. traceSum is the checksum of a failure's trace. Both may be 0.
	retry    int
	traceSum uint32
}

func (a *allureAttempt) description() string { return a.name + "\n" + listDetails(a.details) }

// finishAllure gives one file a step, for use if no others are joined to it.
func (f *fileParser) finishAllure(read *Allure) {
	f.Allure, read.names = read, f.names
	// With the Reader's table of names, each file's set of tests would be as large as the whole folder's.
	if !read.IsWholeRun {
		f.names = history.NewNames()
	}
	f.addAllureStep()
}

// JoinAllure makes one run of the files in a folder. isWhole is false if some file could not be read.
func JoinAllure(files []*Allure, isWhole bool) File {
	all := &Allure{format: files[0].format, names: files[0].names}
	for _, file := range files {
		all.attempts = append(all.attempts, file.attempts...)
		all.globalErrors = append(all.globalErrors, file.globalErrors...)
	}
	f := &fileParser{File: File{Format: all.format, Allure: all}, names: all.names, in: &input{}, spent: &outputBytes{}}
	f.addAllureStep()
	if !isWhole || f.in.failure() != nil {
		f.Steps[0].Coverage = history.Incomplete
	}
	return f.File
}

func (f *fileParser) addAllureStep() {
	tests := f.Allure.tests()
	var end time.Time
	for _, attempts := range tests {
		for _, try := range attempts {
			if !try.start.IsZero() && (f.Start.IsZero() || try.start.Before(f.Start)) {
				f.Start = try.start
			}
			if stop := try.start.Add(try.duration); stop.After(end) {
				end = stop
			}
		}
	}
	f.Duration = end.Sub(f.Start)
	r := f.newRun(f.Allure.format)
	r.recordTests(tests)
	f.Allure.noteGlobalErrors(r)
	r.finishReport()
}

// tests returns the attempts at each test, oldest first, and without those of an earlier run.
func (a *Allure) tests() (tests [][]attempt) {
	linked := a.linkedAttempts()
	// Quick attempts start in the same millisecond. If nothing tells their order, a failure comes last, so that it is
	// not called a flake.
	slices.SortStableFunc(linked, func(x, y allureAttempt) int {
		return cmp.Or(cmp.Compare(x.identity, y.identity), x.start.Compare(y.start), cmp.Compare(x.retry, y.retry),
			cmp.Compare(x.duration, y.duration), cmp.Compare(x.outcome, y.outcome))
	})
	attempts := make([]attempt, len(linked))
	for i, try := range linked {
		attempts[i] = try.attempt
	}
	first := 0
	for i, try := range attempts {
		switch {
		case i+1 == len(attempts) || try.identity == "" || attempts[i+1].identity != try.identity:
			tests = append(tests, attempts[first:i+1])
			first = i + 1
		case attempts[i+1].start.Sub(try.start.Add(try.duration)) > maxRetryPause:
			first = i + 1
		}
	}
	return tests
}

// linkedAttempts returns each attempt once, with the identity of its test.
func (a *Allure) linkedAttempts() (attempts []allureAttempt) {
	listed := map[string]*allureAttempt{}
	for i := range a.attempts {
		if try := &a.attempts[i]; try.isSummary {
			listed[try.id] = try
		}
	}
	seen := map[string]bool{}
	for _, summaries := range []bool{false, true} {
		for _, try := range a.attempts {
			if try.isSummary != summaries || try.id != "" && seen[try.id] {
				continue
			}
			// Without a historyId, only the last attempt's list of retries says which test an attempt belongs to.
			if summary := listed[try.id]; summary != nil && summary.name == try.name {
				try.identity = summary.identity
			}
			seen[try.id] = true
			attempts = append(attempts, try)
		}
	}
	linkUnfinished(attempts)
	return attempts
}

// linkUnfinished gives each unfinished attempt to the test that has the same name and details.
func linkUnfinished(attempts []allureAttempt) {
	if !slices.ContainsFunc(attempts, func(try allureAttempt) bool { return try.isUnfinished }) {
		return
	}
	identities := map[string]string{}
	for _, try := range attempts {
		if !try.isUnfinished {
			identities[try.description()] = max(identities[try.description()], try.identity)
		}
	}
	for i, try := range attempts {
		if try.isUnfinished {
			attempts[i].identity = cmp.Or(identities[try.description()], try.description())
		}
	}
}

// AllureCopies reports for each run whether the larger runs hold all its attempts, as a generated
// report holds those of the results from which it was made.
func AllureCopies(runs []*Allure) map[*Allure]bool {
	type key struct {
		name            string
		start, duration int64
	}
	runs = slices.Clone(runs)
	// Of a report and results with the same tests, the results are kept.
	sizes := map[*Allure]int{}
	for _, run := range runs {
		sizes[run] = len(run.tests())
	}
	slices.SortStableFunc(runs, func(x, y *Allure) int { return cmp.Or(sizes[y]-sizes[x], cmp.Compare(x.format, y.format)) })
	seen, copies := map[key]bool{}, map[*Allure]bool{}
	for _, run := range runs {
		// A skipped test may have no time. Without any time, two runs of the same tests would look alike.
		isCopy := slices.ContainsFunc(run.attempts, func(try allureAttempt) bool { return !try.start.IsZero() })
		for _, try := range run.attempts {
			isCopy = isCopy && (!try.start.IsZero() || !try.outcome.isFailure()) && seen[key{try.name, try.start.UnixMilli(), int64(try.duration)}]
		}
		for _, try := range run.attempts {
			seen[key{try.name, try.start.UnixMilli(), int64(try.duration)}] = true
		}
		copies[run] = isCopy
	}
	return copies
}
