package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"flakeboard/internal/history"
)

// Loaded is what a store held when it was opened. The Reader never looks at it again.
type Loaded struct {
	Snapshot *history.Snapshot
	// Issues are ordered by key. They are as last collected, whatever the Filter.
	Issues    []history.Issue
	Omissions []history.Omission
	// Focused is nil without a Focus, and otherwise holds the tests that it chose, in order.
	Focused []history.TestID
	// Partial means that the Snapshot was cut down to them.
	Partial bool
}

// Reader reads outputs and sets of tests when they are asked for.
// It never changes the file, and its methods are safe for concurrent use.
type Reader struct {
	Loaded

	path string
	mu   sync.Mutex
	db   *session
	rows *rowIDs
}

// Filter narrows what a Reader loads.
type Filter struct {
	// Until, where it is set, leaves out the builds that had not finished by then.
	Until time.Time
	// Sources names those that the site has now. A build of any other is left out
	// if it was collected again, as it is once its source has a new name.
	Sources []string
	// Focus, where it is set, loads much less.
	Focus *Focus
}

// Focus chooses a few tests. Failures are then loaded only for the builds in
// which one of them failed, and runs only for them and the tests of those failures.
type Focus struct {
	// Tests index the list of TestNames.
	Tests []int
	// Signatures are keys. Every test that has an output kept with one of them is chosen too.
	Signatures []string
	// Recent is how far back from the newest build to load.
	Recent time.Duration
	// WholeUpTo is the number of failures up to which a store is loaded whole all the same.
	WholeUpTo int
}

// rowIDs ties a Snapshot to the rows that it came from.
type rowIDs struct {
	// tests is indexed by TestID.
	tests []uint32
	// focused holds, in order, the rows of the tests that a Focus chose.
	focused []uint32
	partial bool
	// builds and signatures are indexed by row id, and hold -1 for a row that was left out.
	builds     []history.BuildID
	signatures []history.SignatureID
	// buildRows is indexed by BuildID.
	buildRows []int32
	// builderEnds holds the End of each builder.
	builderEnds []history.BuildID
}

// Open loads a store.
func Open(path string, filter Filter) (*Reader, error) {
	return openReader(path, filter, allMigrations())
}

func openReader(path string, filter Filter, m migrations) (*Reader, error) {
	db, err := m.openToRead(path)
	if err != nil {
		return nil, wrapErr(path, err)
	}
	r := &Reader{path: path, db: db}
	if r.Loaded, err = r.load(filter); err != nil {
		_ = r.Close() // The first fault says more.
		return nil, err
	}
	return r, nil
}

// TestNames lists every test that a store has ever been told of.
func TestNames(path string) ([]string, error) {
	db, err := allMigrations().openToRead(path)
	if err != nil {
		return nil, wrapErr(path, err)
	}
	names, err := db.texts("SELECT id, name FROM tests ORDER BY id")
	return names, wrapErr(path, errors.Join(err, db.close()))
}

func (r *Reader) load(filter Filter) (loaded Loaded, err error) {
	err = r.read(func() error {
		if loaded.Snapshot, r.rows, err = loadSnapshot(r.db, filter); err != nil {
			return err
		}
		if loaded.Issues, err = loadIssues(r.db); err != nil {
			return err
		}
		// What was left out is known only of the latest collection, which a replay does not show.
		if filter.Until.IsZero() {
			loaded.Omissions, err = loadOmissions(r.db)
		}
		return err
	})
	if err == nil && filter.Focus != nil {
		loaded.Partial, loaded.Focused = r.rows.partial, []history.TestID{}
		for id, row := range r.rows.tests {
			if _, ok := slices.BinarySearch(r.rows.focused, row); ok {
				loaded.Focused = append(loaded.Focused, history.TestID(id))
			}
		}
	}
	return loaded, err
}

// read runs queries that see one state of the store.
func (r *Reader) read(queries func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return wrapErr(r.path, r.db.inReadTx(queries))
}

// Close lets go of the file.
func (r *Reader) Close() error { return wrapErr(r.path, r.db.close()) }

// Excerpt is the output of one failure.
type Excerpt struct {
	Build     history.BuildID
	Signature history.SignatureID
	Output    string
}

// Excerpts returns a test's newest kept output for each of its signatures, newest first.
func (r *Reader) Excerpts(test history.TestID) ([]Excerpt, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<24))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()

	var excerpts []Excerpt
	seen := map[history.SignatureID]bool{}
	var build, signature int
	var compressed []byte
	err = r.db.each(`SELECT build, signature, output FROM excerpts JOIN signatures ON signatures.id = signature
		WHERE test = ? ORDER BY finish DESC, key`, columns{&build, &signature, &compressed}, func() error {
		excerpt := Excerpt{Build: lookUp(r.rows.builds, build), Signature: lookUp(r.rows.signatures, signature)}
		if excerpt.Build < 0 || excerpt.Signature < 0 || seen[excerpt.Signature] {
			return nil
		}
		output, err := decoder.DecodeAll(compressed, nil)
		if err != nil {
			return damageError(fmt.Sprintf("an output cannot be read: %v", err))
		}
		excerpt.Output, seen[excerpt.Signature] = string(output), true
		excerpts = append(excerpts, excerpt)
		return nil
	}, r.rows.tests[test])
	return excerpts, wrapErr(r.path, err)
}

// lookUp returns -1 for a row id that the table does not hold.
func lookUp[ID ~int32](table []ID, row int) ID {
	if row < 0 || row >= len(table) {
		return -1
	}
	return table[row]
}

// newTable returns a table for lookUp that holds no row yet.
func newTable[ID ~int32](size int) []ID {
	table := make([]ID, size)
	for i := range table {
		table[i] = -1
	}
	return table
}
