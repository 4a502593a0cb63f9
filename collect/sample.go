package collect

import (
	"context"
	"fmt"

	"flakeboard/internal/config"
	"flakeboard/internal/sample"
	"flakeboard/internal/store"
)

// collectSample reads the simulated farm.
func (j *job) collectSample(ctx context.Context, source config.Source) error {
	if err := j.checkSameFarm(source); err != nil {
		return err
	}
	farm := sample.New(sample.Options{Builders: source.SampleBuilders, Tests: source.SampleTests, Days: source.Days, Seed: source.Seed})
	if err := j.store.PutBuilders(source.Name, farm.Builders()); err != nil {
		return err
	}
	if err := j.store.PutCommits(source.Name, farm.Commits()); err != nil {
		return err
	}
	for build := range farm.Builds() {
		if err := j.put(store.Entry{Source: source.Name, Build: build}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// checkSameFarm refuses to mix two farms, whose builders have the same names and other histories.
func (j *job) checkSameFarm(source config.Source) error {
	const mark = "farm"
	farm := fmt.Sprintf("builders = %d, tests = %d, days = %d, seed = %d", source.SampleBuilders, source.SampleTests, source.Days, source.Seed)
	marks, err := j.store.Marks(source.Name)
	if err != nil {
		return err
	}
	if stored := marks[mark]; stored != "" && stored != farm {
		return fmt.Errorf("%s holds another simulated farm (%s); delete that file, or name another store", j.config.Store, stored)
	}
	return j.store.SetMarks(source.Name, map[string]string{mark: farm})
}
