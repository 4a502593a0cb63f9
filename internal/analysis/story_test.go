package analysis_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/analysis/cause"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/trend"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/history"
)

const (
	hour = 3600
	// monday is when every story starts: 2026-01-05.
	monday = 1767571200
)

// A story is a history drawn as text. Each line is a builder, a test and its results, with one
// column for each commit, an hour apart. The builder's name starts with its os and arch, and
// "name*30" stands for 30 tests.
//
//	.  passed                    _  no build
//	a  failed with output "a"    -  the build did not run the test
//	#  failed without output     R  failed with output "a", then passed on a retry
//	t  timed out                 !  failed with output "a" in a step that was cut short
//	d  failed on a full disk     c  crashed with a stack trace
//	p  missed a program
type story struct {
	*history.Snapshot
	columns []int // by build
}

type storyLine struct{ builder, test, results string }

func tell(text string) *story {
	var lines []storyLine
	for line := range strings.Lines(strings.TrimSpace(text)) {
		fields := strings.Fields(line)
		name, count, many := strings.Cut(fields[1], "*")
		if !many {
			lines = append(lines, storyLine{fields[0], name, fields[2]})
		}
		n, _ := strconv.Atoi(count)
		for i := range n {
			lines = append(lines, storyLine{fields[0], name + strconv.Itoa(i), fields[2]})
		}
	}
	return tellLines(lines...)
}

func tellLines(lines ...storyLine) *story {
	s := &story{Snapshot: &history.Snapshot{Variants: []history.Variant{{}}}}
	results := map[string]map[string]string{}
	for _, line := range lines {
		if results[line.builder] == nil {
			results[line.builder] = map[string]string{}
		}
		results[line.builder][line.test] = line.results
		s.Tests = append(s.Tests, line.test)
	}
	s.Tests = slices.Compact(slices.Sorted(slices.Values(s.Tests)))
	for _, builder := range slices.Sorted(maps.Keys(results)) {
		s.addBuilder(builder, results[builder][slices.Min(slices.Collect(maps.Keys(results[builder])))])
	}
	s.Tested = bitset.New(uint(len(s.Builds))).Complement()
	for id, test := range s.Tests {
		s.addTest(history.TestID(id), func(builder string) string { return results[builder][test] })
	}
	return s
}

func (s *story) addBuilder(name, results string) {
	words := strings.Split(name, "-")
	builder := history.BuilderRecord{
		Builder: history.Builder{Name: name}, First: history.BuildID(len(s.Builds)),
		RunsOn: history.Platform{Name: words[0] + "-" + words[1], OS: words[0], Arch: words[1]},
	}
	for column, result := range results {
		if result == '_' {
			continue
		}
		s.columns = append(s.columns, column)
		s.Builds = append(s.Builds, history.BuildRecord{
			Builder: history.BuilderID(len(s.Builders)), Number: strconv.Itoa(column), Labels: &history.Labels{Branch: "main"},
			Revision: "r" + strconv.Itoa(column), Start: at(column).Unix(), Coverage: history.Named, Result: history.ResultSuccess,
		})
		if end := at(column + 1); end.After(s.End) {
			s.End = end
		}
	}
	builder.End = history.BuildID(len(s.Builds))
	s.Builders = append(s.Builders, builder)
}

func (s *story) addTest(test history.TestID, resultsOn func(builder string) string) {
	var edges []history.BuildID
	for _, builder := range s.Builders {
		results := resultsOn(builder.Name)
		for id := builder.First; id < builder.End; id++ {
			result := byte('-')
			if results != "" {
				result = results[s.columns[id]]
			}
			if running := len(edges)%2 == 1; running != (result != '-') {
				edges = append(edges, id)
			}
			s.addResult(test, id, result)
		}
	}
	s.Edges = append(s.Edges, edges)
}

func (s *story) addResult(test history.TestID, id history.BuildID, result byte) {
	build := &s.Builds[id]
	build.Counts.Tests++
	failure := history.FailureRecord{Test: test, Build: id}
	signature := history.Signature{Key: string(result)}
	switch result {
	case '.', '-':
		return
	case 'R':
		signature.Key, failure.Retried = "a", true
	case '!':
		signature.Key, build.Partial = "a", true
		s.Tested.Clear(uint(id))
	case '#':
		signature = history.Signature{Key: fmt.Sprint("blank", test), Weak: true, Blank: true}
	case 't':
		signature.Weak, failure.Kind = true, history.KindTimeout
	case 'c':
		failure.Kind = history.KindCrash
	case 'p':
		signature.Title = "sh: protoc: command not found"
	case 'd':
		signature.Title = "write failed: No space left on device"
	}
	if !failure.Retried {
		build.Result = history.ResultFailure
		build.Counts.Failed++
	}
	isIt := func(known history.LearnedSignature) bool { return known.Signature == signature }
	if !slices.ContainsFunc(s.Signatures, isIt) {
		s.Signatures = append(s.Signatures, history.LearnedSignature{Signature: signature})
	}
	failure.Signature = history.SignatureID(slices.IndexFunc(s.Signatures, isIt))
	s.Failures = append(s.Failures, failure)
}

// at is when the builds of a column start.
func at(column int) time.Time { return time.Unix(monday+int64(column)*hour, 0) }

// each changes every build.
func (s *story) each(change func(column int, build *history.BuildRecord)) *story {
	for id := range s.Builds {
		change(s.columns[id], &s.Builds[id])
	}
	return s
}

// verdicts spells those on a test's failures, builder by builder: Flaky, Regression, Infra or ? for undecided.
func (s *story) verdicts(test string) string {
	j := verdict.Classify(s.Snapshot)
	id, _ := s.FindTest(test)
	letters := make([]string, len(s.Builders))
	for i, end := s.FailuresOf(id); i < end; i++ {
		letters[s.Builds[s.Failures[i].Build].Builder] += string("?FRI"[j.Of(i)])
	}
	return strings.Join(strings.Fields(strings.Join(letters, " ")), " ")
}

// record is that of the first test.
func (s *story) record() *trend.Runs {
	return trend.NewFarm(verdict.Classify(s.Snapshot)).RunsOf(0)
}

// column is where a build stands in the story, or -1 for none.
func (s *story) column(build history.BuildID) int {
	if build == history.NoBuild {
		return -1
	}
	return s.columns[build]
}

func passes(n int) string { return strings.Repeat(".", n) }

// every gives n runs, of which the last in each period has a result.
func every(period, n int, result string) string {
	return strings.Repeat(passes(period-1)+result, n/period)
}

func (s *story) testIDs() history.TestID { return history.TestID(len(s.Tests)) }

func (s *story) state() *state.State {
	v := verdict.Classify(s.Snapshot)
	return state.Build(v, cause.Find(v, nil, nil))
}

// summary is that of the first test, on some builders or else on all.
func (s *story) summary(builders ...history.BuilderID) *state.Summary {
	wanted := func(id history.BuilderID) bool { return len(builders) == 0 || slices.Contains(builders, id) }
	return new(s.state().OfTest(0).On(wanted).Summary())
}
