package check

import (
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Rate returns a test's name in the history, and its recorded flake rate. The rate is that on the origin's builder if
// the test flakes there, and otherwise that on all builders where it flakes. It is zero if the test has never flaked.
func (g *Gate) Rate(test string, origin Origin) (name string, rate stats.Rate, err error) {
	err = g.read(func() (err error) {
		name, rate, err = g.rate(test, origin)
		return err
	})
	return name, rate, err
}

func (g *Gate) rate(test string, origin Origin) (string, stats.Rate, error) {
	record, err := g.index.findPresent(test)
	if err != nil || record == nil {
		return test, stats.Rate{}, err
	}
	builders := record.flakyBuilders()
	here := g.index.withGuess(origin).Builder
	if i := slices.IndexFunc(builders, func(id history.BuilderID) bool { return g.index.Builders[id].Name == here }); i >= 0 {
		builders = builders[i : i+1]
	}
	return record.Name, record.rateOn(builders), nil
}
