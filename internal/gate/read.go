package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/format/input"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/report/check"
	"flakeboard/internal/text/dates"
)

// logName is what messages call an attempt's log.
const logName = "the command's output"

// File is a log or a report that has been read.
type File struct {
	// Name is for messages.
	Name      string
	Documents []input.Document
}

// RunsOf returns the test runs in the files of one job. A file with no readable test run gives a run that did not finish.
func RunsOf(files []File) (runs []check.Run) {
	var all []*input.Document
	for _, file := range files {
		for i := range file.Documents {
			all = append(all, &file.Documents[i])
		}
	}
	// One file may be the retry of another.
	input.MergeRetries(all)
	hasAllure := slices.ContainsFunc(all, func(d *input.Document) bool { return d.Report.Allure != nil })
	for _, file := range files {
		if !hasAllure || !input.IsAllureExtra(filepath.Base(file.Name)) {
			runs = append(runs, file.runs()...)
		}
	}
	return runs
}

// AddExitProblem marks the runs as not whole if their failed tests do not explain the command's exit code.
func AddExitProblem(runs []check.Run, exitCode int) {
	steps := make([]history.Step, len(runs))
	for i, run := range runs {
		steps[i] = run.Step
	}
	if problem := results.ExitProblem(exitCode, steps); problem != "" {
		last := &runs[len(runs)-1]
		last.Problems = append(last.Problems, problem)
	}
}

func (f File) holdsTests() bool {
	return slices.ContainsFunc(f.Documents, func(d input.Document) bool { return d.Report.Format != "" || len(d.History) > 0 })
}

func (f File) runs() (runs []check.Run) {
	problems := input.EmptyShards(f.Documents)
	for _, document := range f.Documents {
		for _, fault := range document.Faults {
			problems = append(problems, fault.Error())
		}
	}
	if !f.holdsTests() && len(problems) == 0 {
		problems = []string{"it holds no test run; give the log or report of the step that ran the tests"}
	}
	if len(problems) > 0 {
		runs = append(runs, unfinished(f.Name, problems...))
	}
	for _, step := range input.Steps(f.Documents) {
		runs = append(runs, check.Run{File: f.Name, Step: step})
	}
	return runs
}

func unfinished(file string, problems ...string) check.Run {
	return check.Run{File: file, Step: history.Step{Coverage: history.Incomplete, Problems: problems}}
}

// Runs reads the attempt's log and reports. It returns at least one run.
// An interrupt, a missing report and an exit code that no failed test explains are among the runs' Problems.
func (a *Attempt) Runs() ([]check.Run, error) {
	runs, _, err := a.read()
	return runs, err
}

// read also returns all the runs of the log, including those that the reports repeat.
func (a *Attempt) read() (runs, logged []check.Run, err error) {
	reader := input.NewReader(dates.Unsettled)
	log, err := readFile(reader, logName, a.Log)
	if err != nil {
		return nil, nil, err
	}
	reports := make([]File, len(a.Reports))
	for i, report := range a.Reports {
		if reports[i], err = readFile(reader, report.Path, report.Copy); err != nil {
			return nil, nil, err
		}
	}
	runs = RunsOf(reports)
	if len(a.patterns) > 0 && len(reports) == 0 {
		runs = append(runs, unfinished(strings.Join(a.patterns, ", "), "the command wrote no such report"))
	}
	if log.holdsTests() {
		logged = RunsOf([]File{log})
		runs = append(runs, beyondReports(logged, runs)...)
	} else if len(runs) == 0 {
		runs = append(runs, unfinished(logName, "it holds no test results; if the runner writes a report, name it with --report"))
	}
	if a.Interrupted {
		runs = append(runs, unfinished(logName, ErrInterrupted.Error()))
	}
	AddExitProblem(runs, a.ExitCode)
	return runs, logged, nil
}

func readFile(reader *input.Reader, name, path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	return File{name, reader.Read(path, file)}, nil
}

// beyondReports returns the runs of a log that add bad news to the reports: another failure, or a sign of a crash.
// The other runs are left out, because a log and a report often spell one test in two ways.
func beyondReports(logged, reported []check.Run) []check.Run {
	if len(reported) == 0 {
		return logged
	}
	failed := failedTests(reported)
	return slices.DeleteFunc(slices.Clone(logged), func(run check.Run) bool {
		isReported := len(run.Problems) == 0 && run.Coverage != history.Incomplete && int(run.Counts.Failed) <= len(failed)
		for _, test := range failedTests([]check.Run{run}) {
			isReported = isReported && slices.ContainsFunc(failed, func(other string) bool { return testname.Same(test, other) })
		}
		return isReported
	})
}

// failedTests returns the names of the tests that made the runs fail, in order.
func failedTests(runs []check.Run) (tests []string) {
	for i := range runs {
		for _, failure := range runs[i].Failures {
			if failure.FailsTheRun() {
				tests = append(tests, failure.Test)
			}
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}
