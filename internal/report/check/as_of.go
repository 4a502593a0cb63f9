package check

import (
	"flakeboard/internal/config"
	"flakeboard/internal/report"
)

// OpenAsOf is Open with only what was known by the end of the day options.AsOf.
func OpenAsOf(site *config.Config, options report.Options) (*Gate, error) {
	r, err := report.OpenCore(site, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	x, err := newIndex(r)
	if err != nil {
		return nil, err
	}
	return &Gate{index: x, site: site}, nil
}
