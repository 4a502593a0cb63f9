package results

import (
	"bytes"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// litShards handles GoogleTest under lit. Result lines name shards, such as
// "Suite :: ./Binary/12/48", whose cases differ from build to build. The tests
// are the cases, such as "Suite :: ./Binary/Fixture/Case".
type litShards struct {
	seen bool
	// failed holds the output of each failed shard, and cases that of each case that those name.
	failed, cases map[string]*excerpt
}

// shardBinary returns the "Suite :: ./Binary" of a shard's name.
func shardBinary(name []byte) ([]byte, bool) {
	rest, total, ok := cutLastNumber(name)
	if !ok || !hasSuffix(rest, "/") {
		return nil, false
	}
	rest, index, ok := cutLastNumber(rest[:len(rest)-1])
	binary, slash := cutSuffix(rest, "/")
	return binary, ok && slash && index < total
}

func (s *litShards) report(shard []byte, outcome outcome) {
	s.seen = true
	if outcome.isFailure() {
		s.noteFailed(shard, &excerpt{})
	}
}

func (s *litShards) noteFailed(shard []byte, output *excerpt) {
	if s.failed == nil {
		s.failed, s.cases = map[string]*excerpt{}, map[string]*excerpt{}
	}
	s.failed[string(shard)] = output
}

// explain keeps a failed shard's output, and the part of it that is each failed case's.
func (s *litShards) explain(file *reading, shard []byte, output *excerpt) {
	s.noteFailed(shard, file.hold(output))
	for _, section := range bytes.Split(output.text, []byte("\nScript:\n--\n"))[1:] {
		command, _, _ := cut(section, "\n")
		if _, name, ok := cut(command, " --gtest_filter="); ok {
			s.cases[string(litCaseName(shard, name))] = file.hold(&excerpt{text: append([]byte("Script:\n--\n"), section...)})
		}
	}
}

// litCaseName spells GoogleTest's "Fixture.Case" as lit's groups do.
func litCaseName(shard, gtestName []byte) []byte {
	binary, _ := shardBinary(shard)
	return slices.Concat(binary, []byte("/"), bytes.Replace(gtestName, []byte("."), []byte("/"), 1))
}

// explainCase gives a listed case the output that its shard had for it.
func (s *litShards) explainCase(r *run, test testID, name []byte) {
	if output := s.cases[string(name)]; output != nil {
		r.explain(test, history.KindFail, output)
	}
}

// fail records a shard that died without a report.
func (s *litShards) fail(r *run, shard []byte, outcome outcome) {
	output := s.failed[string(shard)]
	r.record(r.id(shardCulprit(shard, output)), outcome, output)
}

// shardCulprit names the case that was running when a shard died or, if there was none, its binary.
func shardCulprit(shard []byte, output *excerpt) []byte {
	if output != nil {
		if start := bytes.LastIndex(output.text, []byte("[ RUN      ] ")); start >= 0 {
			name, after, _ := cut(output.text[start+len("[ RUN      ] "):], "\n")
			if !contains(after, "] "+string(name)) {
				return litCaseName(shard, name)
			}
		}
	}
	binary, _ := shardBinary(shard)
	return binary
}

// failAll stands in for the groups, in a log that lacks them.
func (s *litShards) failAll(r *run) {
	for _, name := range slices.Sorted(maps.Keys(s.cases)) {
		r.fail(r.id([]byte(name)), history.KindFail, s.cases[name])
	}
	for _, shard := range slices.Sorted(maps.Keys(s.failed)) {
		if !contains(s.failed[shard].text, " --gtest_filter=") {
			s.fail(r, []byte(shard), failedOutcome)
		}
	}
}
