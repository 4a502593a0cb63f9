package sample

import (
	"context"
	"fmt"

	"flakeboard/internal/config"
	"flakeboard/internal/source"
	"flakeboard/internal/source/buildbot"
)

// Source is a sample source. It reads the farm as a buildbot source reads a real one.
type Source struct {
	Site   *config.Config
	Config config.Source
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	const markKey = "farm"
	size := s.Config.Sample
	o := Options{Builders: size.Builders, Tests: size.Tests, Days: size.Days, Seed: size.Seed}
	mark := fmt.Sprintf("builders = %d, tests = %d, days = %d, seed = %d", o.Builders, o.Tests, o.Days, o.Seed)
	// Two farms must not mix, since their builders have the same names and other histories.
	if stored := sink.Marks()[markKey]; stored != "" && stored != mark {
		return fmt.Errorf("%s holds another simulated farm (%s); delete that file, or name another store",
			s.Site.Store, stored)
	}
	farm := New(o)
	if err := sink.Put(source.Update{Issues: farm.Issues(), Marks: source.Marks{markKey: mark}}); err != nil {
		return err
	}
	s.Config.URL = URL
	s.Config.Days = o.Days
	return buildbot.Source{Config: s.Config, Transport: farm.Master(), Now: Now()}.Collect(ctx, sink)
}
