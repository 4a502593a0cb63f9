// Package files collects the results in folders: reports, logs, archives, CSV histories and saved Buildbot replies.
//
// It sorts the files into groups that are read together, without opening any (group.go), once it knows which
// names are those of builders (survey.go). It reads each group that has changed (read.go), gives each document to a
// run of a build (assign.go), and compares the runs with what the same files gave before
// (index.go, update.go).
package files

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"flakeboard/internal/config"
	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/source"
	"flakeboard/internal/source/filelist"
	"flakeboard/internal/text/dates"
)

const (
	// readerVersion is raised to read every file again, when a release reads more or names origins differently.
	readerVersion = 3
	// maxReaders bounds memory: each reader holds its own table of test names.
	maxReaders = 8
)

// Source is a files source.
type Source struct {
	Site   *config.Config
	Config config.Source
}

// collector is one collection from a Source.
type collector struct {
	sink   source.Sink
	name   string
	layout *layout.Layout
	order  dates.Order
	// splits holds, by the key of a root, how its paths name builders below their builds.
	splits map[string]layout.Split
	// rules is a hash of whatever would make the same files read differently.
	rules string
	// stageBuilders holds the names of the Jenkins stages that are known to be builders.
	stageBuilders sync.Map

	// mu keeps marks and the store in step.
	mu    sync.Mutex
	marks source.Marks
	// unknown says why each file in no known format was not read.
	unknown map[*filelist.File]string
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	levels, err := layout.Parse(s.Config.Layout)
	if err != nil {
		return fmt.Errorf("layout: %w", err)
	}
	c := &collector{
		sink: sink, marks: sink.Marks(), name: s.Config.Name, layout: levels, order: dates.Order(s.Config.DateOrder),
	}
	files, err := filelist.List(s.Site, s.Config, c.hadFiles, sink.Omit)
	if err != nil {
		return err
	}
	files, c.unknown = withoutAllureExtras(files), map[*filelist.File]string{}
	jenkinsBuilds, otherFiles := c.takeJenkinsBuilds(files)
	makeGroups := func() []*group {
		c.loadSplits(readerVersion, s.Config.Layout, s.Config.DateOrder)
		return c.groups(otherFiles)
	}
	groups := makeGroups()
	if c.layout == nil {
		if regroup, err := c.surveyRoots(ctx, groups); err != nil {
			return err
		} else if regroup {
			groups = makeGroups()
		}
	}
	groups = append(groups, jenkinsBuilds...)
	changed := slices.DeleteFunc(groups, c.skipIfUnchanged)
	task := sink.Progress().Start("Reading "+c.name, len(changed))
	err = source.Each(ctx, task, changed, min(runtime.GOMAXPROCS(0), maxReaders), func() source.Worker[*group] {
		reader := input.NewReader(c.order)
		return func(ctx context.Context, g *group) error {
			contents, err := c.read(ctx, reader, g)
			if err != nil {
				return err
			}
			return c.store(ctx, contents)
		}
	})
	if err != nil {
		return err
	}
	return c.checkSomethingWasRead(files)
}
