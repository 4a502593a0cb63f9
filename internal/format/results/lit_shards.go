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
	if !ok || !bytes.HasSuffix(rest, []byte("/")) {
		return nil, false
	}
	rest, index, ok := cutLastNumber(rest[:len(rest)-1])
	binary, slash := bytes.CutSuffix(rest, []byte("/"))
	return binary, ok && slash && index < total
}

// failedBinary is shardBinary for a failure. With --no-gtest-sharding, the one shard has its binary's name.
func failedBinary(name []byte) ([]byte, bool) {
	if binary, isShard := shardBinary(name); isShard {
		return binary, true
	}
	return name, unshardedFolder(name) != nil
}

// unshardedFolder returns the "Suite :: folder/" of "Suite :: folder/./Binary", and nil for any other name.
func unshardedFolder(name []byte) []byte {
	folder, ok := cutSuffix(name[:bytes.LastIndexByte(name, '/')+1], "./")
	if !ok || !bytes.HasSuffix(folder, []byte("/")) && !bytes.HasSuffix(folder, []byte(" :: ")) {
		return nil
	}
	return folder
}

func (s *litShards) report(shard []byte, outcome outcome) {
	s.seen = true
	if outcome.isFailure() {
		s.failed[string(shard)] = &excerpt{}
	}
}

// attachOutput keeps a failed shard's output, and the part of it that is each failed case's.
func (s *litShards) attachOutput(file *fileParser, shard []byte, output *excerpt) {
	s.failed[string(shard)] = file.copyOutput(output)
	for _, section := range bytes.Split(output.text, []byte("\nScript:\n--\n"))[1:] {
		command, _, _ := bytes.Cut(section, []byte("\n"))
		if _, name, ok := bytes.Cut(command, []byte(" --gtest_filter=")); ok {
			script := &excerpt{text: append([]byte("Script:\n--\n"), section...)}
			s.cases[string(litCaseName(shard, name))] = file.copyOutput(script)
		}
	}
}

// litCaseName spells GoogleTest's "Fixture.Case" as lit's groups do.
func litCaseName(shard, gtestName []byte) []byte {
	name := bytes.Replace(gtestName, []byte("."), []byte("/"), 1)
	if folder := unshardedFolder(shard); folder != nil {
		return slices.Concat(folder, name)
	}
	binary, _ := shardBinary(shard)
	return slices.Concat(binary, []byte("/"), name)
}

// attachCaseOutput gives a listed case the output that its shard had for it.
func (s *litShards) attachCaseOutput(r *run, test testID, name []byte) {
	if output := s.cases[string(name)]; output != nil {
		r.attachOutput(test, history.KindFail, output)
	}
}

// fail records a shard that died without a report.
func (s *litShards) fail(r *run, shard []byte, outcome outcome) {
	output := s.failed[string(shard)]
	r.problem(shardProblem(shard))
	r.record(r.id(shardTestName(shard, output)), outcome, output)
}

func shardProblem(shard []byte) string {
	return "the shard " + cleanName(shard) + " died before its report"
}

// shardTestName names the case that was running when a shard died or, if there was none, its binary.
func shardTestName(shard []byte, output *excerpt) []byte {
	if output != nil {
		if start := bytes.LastIndex(output.text, []byte("[ RUN      ] ")); start >= 0 {
			name, after, _ := bytes.Cut(output.text[start+len("[ RUN      ] "):], []byte("\n"))
			if !bytes.Contains(after, []byte("] "+string(name))) {
				return litCaseName(shard, name)
			}
		}
	}
	binary, _ := failedBinary(shard)
	return binary
}

// failAll stands in for the groups, in a log that lacks them.
func (s *litShards) failAll(r *run) {
	for _, name := range slices.Sorted(maps.Keys(s.cases)) {
		r.fail(r.id([]byte(name)), history.KindFail, s.cases[name])
	}
	for _, shard := range slices.Sorted(maps.Keys(s.failed)) {
		if !bytes.Contains(s.failed[shard].text, []byte(" --gtest_filter=")) {
			s.fail(r, []byte(shard), failedOutcome)
		}
	}
}
