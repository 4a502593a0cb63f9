package check

import (
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// The types in this file are all that check needs of a report. They are saved as JSON (index_files.go), so a new field
// must be exported, and needs no other code. Keep a test's output only in a signature.Profile or a history.Signature:
// those are the types that publish = false clears.

const (
	// shards is small enough for few files, and large enough for a shard of a large farm to be a quick download.
	shards = 128
	// indexVersion rises when a field's meaning changes. A change of the types, or of signature.Version, is detected.
	indexVersion = 6
	// A stem that crowdedStem tests share would make their shard too large.
	crowdedStem = 500
)

// farm is what holds for every test.
type farm struct {
	Simulated  bool
	Start, End time.Time
	Builders   []builder
	// Branches are the main lines, the commonest first.
	Branches []string
	// CrowdedStems are in rising order. Their tests are filed under two words.
	CrowdedStems []string
}

// wordOf returns the word under which a test is filed. All spellings of the test's name have the same word.
func (f *farm) wordOf(test string) string {
	stem := testname.Stem(test)
	if _, isCrowded := slices.BinarySearch(f.CrowdedStems, stem); isCrowded {
		return testname.LongStem(test)
	}
	return stem
}

func crowdedStems(tests []string) []string {
	counts := map[string]int{}
	for _, test := range tests {
		counts[testname.Stem(test)]++
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n < crowdedStem })
	return slices.Sorted(maps.Keys(counts))
}

type builder struct {
	Name   string
	RunsOn history.Platform
	// HasOutput is false if none of its failures came with any, as in a CSV history.
	HasOutput bool
	Usual     []usualTests
}

// shard holds the tests of some names, and the shared flakes of some keys.
type shard struct {
	Tests   []testRecord
	Passing []passingTest
	Shared  []sharedFlake
}

// passingTest stands for the testRecord of a test that has never failed, and that no issue or rule names.
// Most tests are such tests, and a testRecord takes ten times the memory.
type passingTest struct {
	Name string
	Runs int
}

// record returns one of the shard's tests. The Passing tests are counted first.
func (s *shard) record(i int) *testRecord {
	if i < len(s.Passing) {
		return &testRecord{Name: s.Passing[i].Name, Runs: s.Passing[i].Runs}
	}
	return &s.Tests[i-len(s.Passing)]
}

// testRecord is what is known of one test. Runs is zero for one that only issues name.
type testRecord struct {
	// ParentOutputs identify what the test has printed when only its subtests failed.
	ParentOutputs  []string
	Name, Page     string
	Runs, Failures int
	// NewName or Ignored is all that is set for a name that is no longer in use.
	NewName string
	Ignored bool
	// Rules are the [[verdict]] tables that name it, and Overruled is the reason of one that took a flake away.
	Rules     []int
	Overruled string
	// LastFailure is its date and revision.
	LastFailure string
	Status      state.Status
	// Builders are those that have run it, if it has flaked.
	Builders []testOnBuilder
	Issue    *Issue
	// Reported means that Issue reports a flake.
	Reported bool
	// Flakes are the ways in which it has flaked, the commonest first. Others are its other signatures.
	Flakes  []flakeRecord
	Others  []signature.Profile
	Failing []failingRecord
}

type testOnBuilder struct {
	Builder history.BuilderID
	Rate    stats.Rate
	// Status is the test's status on the builder's platform.
	Status state.Status
	Issue  *Issue `json:",omitzero"`
	// Branches splits Rate by branch. It is empty if the history has only one.
	Branches []branchRate `json:",omitzero"`
	// Streak counts the failures in a row that end the builder's runs on a main line, if they may be a break.
	Streak int `json:",omitzero"`
	// Peers are the tests that ran with it when it last passed, in a run of that Format.
	Peers  peers
	Format string
}

type branchRate struct {
	Branch string
	stats.Rate
}

// flakeRecord is a test's flaky failures with one signature.
type flakeRecord struct {
	history.Signature
	Profile signature.Profile
	state.Evidence
	Failures int
	// OfMachine means that these failures are machine faults. They are in no rate of the test.
	OfMachine bool
	// Branches are the branches on which it has occurred.
	Branches []string
	// Final means that one of the failures failed its build, because no retry passed.
	Final bool
	// Statuses holds each builder on which the test has flaked this way, with the status from state.Set.StatusWith.
	Statuses map[history.BuilderID]state.Status
}

// failingRecord is a regression that has not ended or, if Undecided, a builder's newest failures, which have no verdict yet.
type failingRecord struct {
	Undecided bool
	// SideBranch marks a streak on a branch that is not a main line.
	SideBranch    bool
	Branch, Since string
	// Spared are the builders that have passed the test since a regression began.
	Builders, Spared []history.BuilderID
	Profile          signature.Profile
	Blank            bool
}

// sharedFlake is a signature with which several tests flake. It is filed under each Key that the rules gave it.
type sharedFlake struct {
	Key               string
	history.Signature `json:"Signature"`
	Page              string
	Profile           signature.Profile
	Issue             *Issue
	// Tests holds, for each builder, some tests that still flake with it there.
	Tests map[history.BuilderID][]history.TestID
	// MostAtOnce is the most tests that have failed with it in one build.
	MostAtOnce int
	// OfMachine means that the error belongs to a test machine, and can hit any test.
	OfMachine bool
}

func shardOf(word string) int {
	hash := fnv.New32a()
	hash.Write([]byte(word))
	return int(hash.Sum32() % shards)
}

// index gives the farm, and any shard.
type index struct {
	farm
	shards map[int]*shard
	// stored is nil if the shards are all in memory.
	stored *storedIndex
}

// shard returns the shard that holds a word: that of a test (wordOf), or a signature's key.
func (x *index) shard(word string) (*shard, error) {
	n := shardOf(word)
	if x.shards[n] == nil {
		s := &shard{}
		if x.stored != nil {
			if err := x.stored.readShard(n, s); err != nil {
				return &shard{}, err
			}
		}
		x.shards[n] = s
	}
	return x.shards[n], nil
}

func (x *index) close() {
	if x.stored != nil {
		_ = x.stored.files.Close() // Nothing was changed.
	}
}

// findTest returns the record of the one test that a name fits, or nil.
func (x *index) findTest(name string) (*testRecord, error) {
	s, err := x.shard(x.wordOf(name))
	if err != nil {
		return nil, err
	}
	for i := range s.Passing {
		if s.Passing[i].Name == name {
			return s.record(i), nil
		}
	}
	for i := range s.Tests {
		if s.Tests[i].Name == name {
			return &s.Tests[i], nil
		}
	}
	names := make([]string, len(s.Passing)+len(s.Tests))
	for i := range names {
		names[i] = s.record(i).Name
	}
	var found []*testRecord
	for _, i := range testname.NewIndex(names).Find(name) {
		// The index also finds a case's parent or module, which is another test.
		if testname.Same(name, names[i]) {
			found = append(found, s.record(i))
		}
	}
	if len(found) != 1 {
		return nil, nil
	}
	return found[0], nil
}
