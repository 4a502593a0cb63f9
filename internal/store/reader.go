package store

import (
	"cmp"
	"sync"
	"time"

	"flakeboard/internal/history"
)

// Loaded is what a store held when it was opened. The Reader never looks at it again.
type Loaded struct {
	Snapshot *history.Snapshot
	// Issues are ordered by key. They are as last collected, whatever the Filter.
	Issues    []history.Issue
	Omissions []history.Omission
}

// Reader reads outputs and sets of tests when they are asked for.
// It never changes the file, and its methods are safe for concurrent use.
type Reader struct {
	Loaded

	path string
	mu   sync.Mutex
	db   *session
	rows *rowIDs
	// testsByRow is for lookUp, and gives the ids of so many tests.
	testsByRow []int32
	tests      int
	kept       func() ([]KeptOutput, error)
}

// Filter narrows what a Reader loads.
type Filter struct {
	// Until, where it is set, leaves out the builds that had not finished by then.
	Until time.Time
	// RerunDelay, with Until, leaves out the passes in reruns of the builds that finished this shortly before Until.
	// The store does not know when a job was run again.
	RerunDelay time.Duration
	// Repair may be nil, to load the builds exactly as they were collected.
	Repair Repair
	// Signer, where it is set, signs the failures of a store in an older format again, in its migrated copy.
	Signer *Signer
}

// Repair may drop builds and change their times, before their tests are loaded. It leaves the builds sorted, and
// returns the Snapshot's Assumptions.
type Repair func(*history.StoredBuilds) []history.Omission

// rowIDs ties a Snapshot to the rows that it came from.
type rowIDs struct {
	// tests is indexed by TestID.
	tests    []uint32
	testRows int
	// builds and variants are indexed by row id, and hold -1 for a row that was left out.
	builds   []history.BuildID
	variants []history.VariantID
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
	if db.isCopy && filter.Signer != nil {
		err = wrapErr(path, cmp.Or(db.exec("BEGIN"), signAgain(db, *filter.Signer), db.exec("COMMIT")))
	}
	if err == nil {
		r.Loaded, err = r.load(filter)
	}
	if err != nil {
		_ = r.Close() // The first fault says more.
		return nil, err
	}
	r.FollowRenames(r.Snapshot)
	return r, nil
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

// FollowRenames makes the Reader's methods take and give the ids that the Snapshot's tests have now.
func (r *Reader) FollowRenames(s *history.Snapshot) {
	r.kept = sync.OnceValues(r.listOutputs)
	r.tests = len(s.Tests)
	r.testsByRow = newTable[int32](r.rows.testRows)
	for loaded, row := range r.rows.tests {
		id := history.TestID(loaded)
		if s.Renamed != nil {
			id = s.Renamed[loaded]
		}
		if id != history.NoTest {
			r.testsByRow[row] = int32(id)
		}
	}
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
