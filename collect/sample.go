package collect

import (
	"bytes"
	"context"
	"fmt"

	"flakeboard/internal/config"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/source/sample"
)

// collectSample reads the simulated farm with the collectors that read a real one.
func (j *job) collectSample(ctx context.Context, source config.Source) error {
	if err := j.checkSameFarm(source); err != nil {
		return err
	}
	farm := sample.New(sample.Options{Builders: source.Sample.Builders, Tests: source.Sample.Tests, Days: source.Sample.Days, Seed: source.Sample.Seed})
	if err := j.collectSampleIssues(farm); err != nil {
		return err
	}
	source.URL = sample.URL
	return j.collectBuildbotVia(ctx, source, buildbotAccess{transport: farm.Transport(), now: sample.Now()})
}

func (j *job) collectSampleIssues(farm *sample.Farm) error {
	exported, err := farm.IssueExport()
	if err != nil {
		return err
	}
	export, err := tracker.Read(bytes.NewReader(exported), "")
	if err != nil {
		return fmt.Errorf("the sample's issues: %w", err)
	}
	return j.mergeIssues(export.Issues)
}

// checkSameFarm refuses to mix two farms, whose builders have the same names and other histories.
func (j *job) checkSameFarm(source config.Source) error {
	const mark = "farm"
	farm := fmt.Sprintf("builders = %d, tests = %d, days = %d, seed = %d", source.Sample.Builders, source.Sample.Tests, source.Sample.Days, source.Sample.Seed)
	marks, err := j.store.Marks(source.Name)
	if err != nil {
		return err
	}
	if stored := marks[mark]; stored != "" && stored != farm {
		return fmt.Errorf("%s holds another simulated farm (%s); delete that file, or name another store", j.config.Store, stored)
	}
	return j.store.SetMarks(source.Name, map[string]string{mark: farm})
}
