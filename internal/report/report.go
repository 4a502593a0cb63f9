// Package report selects from the state what pages, exports and `check` show, and counts it: rates, harm, rankings,
// links to issues and lists of work. It decides no status. That is the job of package state.
//
// A report is made of parts. Each part is built by a function whose arguments are the parts that it needs.
// A report is safe for concurrent reads.
package report

import (
	"errors"
	"time"

	"flakeboard/internal/config"
)

// Options narrow a report.
type Options struct {
	// AsOf, if it is set, uses only what was known by the end of that day.
	AsOf time.Time
	// RerunDelay is for store.Filter, and applies only with AsOf.
	RerunDelay time.Duration
	// WithoutOwners leaves the owners out, so that the CODEOWNERS file is not needed.
	WithoutOwners bool
}

// Core is the parts that every reader needs. It is all that `check` needs.
type Core struct {
	*Past
	*Calendar
	*Places
	*Catalog
}

// OpenCore reads a site's store, which it never changes, and works out the state.
func OpenCore(site *config.Config, options Options) (*Core, error) {
	past, err := loadPast(site, options)
	if err != nil {
		return nil, err
	}
	calendar := newCalendar(past)
	places := newPlaces(past, calendar)
	catalog, err := newCatalog(past, calendar, places)
	if err != nil {
		return nil, errors.Join(err, past.Close())
	}
	return &Core{past, calendar, places, catalog}, nil
}

// Report adds what only pages and exports need.
type Report struct {
	Core
	*Comparer
	*Ownership
	*CommitLog
	*BuildPages
	// Quarters are oldest first.
	Quarters []*Quarter
}

// Open is OpenCore, followed by the rest of the report.
func Open(site *config.Config, options Options) (*Report, error) {
	core, err := OpenCore(site, options)
	if err != nil {
		return nil, err
	}
	r := &Report{Core: *core, Comparer: newComparer(core.Catalog)}
	measureErr := measureFlakes(core.Catalog)
	var ownersErr, commitsErr, buildsErr error
	r.Ownership, ownersErr = newOwnership(core.Catalog, options)
	r.CommitLog, commitsErr = newCommitLog(core.Past)
	r.BuildPages, buildsErr = newBuildPages(core.Past, core.Places)
	if err := errors.Join(measureErr, ownersErr, commitsErr, buildsErr); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.Quarters = newQuarters(core.Catalog, r.Comparer)
	return r, nil
}
