package check

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime/debug"
	"time"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/state"
	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/report"
	"flakeboard/internal/store"
)

// The types in this file are all that check needs of a report. Collect keeps them in a large
// store, in shards, so that an answer reads only what concerns the tests that failed.

const (
	shards = 1024
	// indexVersion rises when these types, or the rules behind them, change. It stands in for a binary's revision.
	indexVersion = 3
)

// farm is what holds for every test.
type farm struct {
	Simulated  bool
	Start, End time.Time
	Builders   []builder
	// Branches are the main lines, the commonest first.
	Branches []string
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
	Tests  []testRecord
	Shared []sharedFlake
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
	Issue  *Issue
	// Branches splits Rate by main line. It is empty if the history has only one.
	Branches []branchRate
	// Streak counts the failures in a row that end the builder's runs on a main line.
	Streak int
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
	// Branches are the main lines on which it has occurred.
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
	Key string
	history.Signature
	Page    string
	Profile signature.Profile
	Issue   *Issue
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
	// prepared is nil if the shards are all in memory.
	prepared *store.Prepared
}

func (x *index) shard(word string) (*shard, error) {
	n := shardOf(word)
	if x.shards[n] == nil {
		x.shards[n] = &shard{}
		if x.prepared != nil {
			return x.shards[n], decode(x.prepared, fmt.Sprint(n), x.shards[n])
		}
	}
	return x.shards[n], nil
}

// findTest returns the record of the one test that a name fits, or nil.
func (x *index) findTest(name string) (*testRecord, error) {
	s, err := x.shard(testname.Stem(name))
	if err != nil {
		return nil, err
	}
	var found []*testRecord
	for i := range s.Tests {
		if s.Tests[i].Name == name {
			return &s.Tests[i], nil
		}
	}
	names := make([]string, len(s.Tests))
	for i := range s.Tests {
		names[i] = s.Tests[i].Name
	}
	for _, i := range testname.NewIndex(names).Find(name) {
		// The index also finds a case's parent or module, which is another test.
		if testname.Same(name, names[i]) {
			found = append(found, &s.Tests[i])
		}
	}
	if len(found) != 1 {
		return nil, nil
	}
	return found[0], nil
}

// farmKey holds all that an index depends on but the history, whose change removes it.
func farmKey(site *config.Config) string {
	key := fmt.Sprintf("farm %d %x", indexVersion, sha256.Sum256([]byte(site.Text)))
	if info, ok := debug.ReadBuildInfo(); ok {
		key += " " + info.Main.Version
	}
	return key
}

// openIndex reads the index that collect prepared or, without a current one, makes it.
func openIndex(site *config.Config) (*index, error) {
	prepared, err := store.OpenPrepared(site.Store, farmKey(site))
	if err != nil {
		return nil, err
	}
	if prepared != nil {
		x := &index{shards: map[int]*shard{}, prepared: prepared}
		return x, decode(prepared, farmKey(site), &x.farm)
	}
	r, err := report.OpenCore(site, report.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return newIndex(r)
}

func (x *index) close() {
	if x != nil && x.prepared != nil {
		_ = x.prepared.Close() // Nothing was changed.
	}
}

func decode(prepared *store.Prepared, key string, into any) error {
	encoded, err := prepared.Get(key)
	if err != nil || encoded == nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(into)
}

// Prepare keeps an index in a store that is large enough for check to gain by it, unless it has a current one.
func Prepare(site *config.Config, writer *store.Writer) error {
	if wanted, err := writer.NeedsPreparing(farmKey(site)); err != nil || !wanted {
		return err
	}
	r, err := report.OpenCore(site, report.Options{})
	if err != nil {
		return err
	}
	x, err := newIndex(r)
	if err := errors.Join(err, r.Close()); err != nil {
		return err
	}
	values := map[string][]byte{}
	add := func(key string, value any) {
		var encoded bytes.Buffer
		err = errors.Join(err, gob.NewEncoder(&encoded).Encode(value))
		values[key] = encoded.Bytes()
	}
	add(farmKey(site), x.farm)
	for n, s := range x.shards {
		add(fmt.Sprint(n), s)
	}
	if err != nil {
		return err
	}
	return writer.SetPrepared(values)
}
