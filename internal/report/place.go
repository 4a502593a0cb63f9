package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"flakeboard/internal/history"
)

// Place is what platforms and builders have in common.
type Place struct {
	Name, Path string
	Totals
	Weeks []Totals
	// Flakes are the tests that have flaked here, the most harmful first.
	Flakes []Share
}

// Platform is an os and an arch, or a platform that the input states.
type Platform struct {
	Place
	OS, Arch string
	Builders []*Builder
}

// Builder is a builder with at least one build.
type Builder struct {
	Place
	ID       history.BuilderID
	Platform *Platform
	// Workers are ordered by name. Builds that name none are left out.
	Workers []Worker
	// Newest is its latest build.
	Newest history.BuildID
	// Silent means that it has gone without a build for much longer than it used to.
	Silent bool

	// weekStarts holds the first build of each week, and then the end of its builds.
	weekStarts []history.BuildID
}

// Worker is a machine that ran some of a builder's builds.
type Worker struct {
	Name string
	Totals
}

// buildsIn returns the bounds of the builder's builds in a week: first <= id < end.
func (b *Builder) buildsIn(week int) (first, end history.BuildID) {
	return b.weekStarts[week], b.weekStarts[week+1]
}

func (r *Report) addPlaces() {
	platforms := map[string]*Platform{}
	for id, record := range r.History.Builders {
		platform := platforms[record.Place.Name]
		if platform == nil {
			platform = &Platform{Place: r.newPlace(record.Place.Name, pagePath("platforms", record.Place.Name)), OS: record.Place.OS, Arch: record.Place.Arch}
			platforms[platform.Name] = platform
		}
		builder := r.newBuilder(history.BuilderID(id), platform)
		r.Builders, platform.Builders = append(r.Builders, builder), append(platform.Builders, builder)
		r.add(builder.Totals)
		platform.add(builder.Totals)
		for i, totals := range builder.Weeks {
			r.Weeks[i].add(totals)
			platform.Weeks[i].add(totals)
		}
	}
	r.Platforms = slices.SortedFunc(maps.Values(platforms), func(a, b *Platform) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *Report) newPlace(name, path string) Place {
	return Place{Name: name, Path: path, Weeks: make([]Totals, len(r.Weeks))}
}

func (r *Report) newBuilder(id history.BuilderID, platform *Platform) *Builder {
	record := &r.History.Builders[id]
	// One name may stand on several stated platforms, as a job in a matrix does.
	fullName := record.Name
	if record.Platform != "" && record.Platform != record.Name {
		fullName += " on " + record.Platform
	}
	b := &Builder{Place: r.newPlace(record.Name, pagePath("builders", fullName)), ID: id, Platform: platform, Newest: record.End - 1}
	workers := map[string]*Totals{}
	for i, w := range r.Weeks {
		first, end := r.History.BuildsBetween(id, w.Start.Unix(), w.End.Unix())
		b.weekStarts = append(b.weekStarts, first)
		for build := first; build < end; build++ {
			totals, worker := r.totalsOf(build), r.Build(build).Worker
			b.Weeks[i].add(totals)
			if workers[worker] == nil {
				workers[worker] = &Totals{}
			}
			workers[worker].add(totals)
		}
		b.add(b.Weeks[i])
	}
	b.weekStarts = append(b.weekStarts, record.End)
	delete(workers, "")
	for _, name := range slices.Sorted(maps.Keys(workers)) {
		b.Workers = append(b.Workers, Worker{name, *workers[name]})
	}
	b.Silent = b.Try < b.Builds && isSilent(r.History.Builds[record.First:record.End], r.End)
	return b
}

// isSilent compares the time since the last build with the builder's recent pauses, which include its weekends.
func isSilent(builds []history.BuildRecord, now time.Time) bool {
	const recentBuilds, leastSilence = 50, 2 * day
	builds = builds[max(0, len(builds)-recentBuilds):]
	last := &builds[len(builds)-1]
	longestPause := int64(last.Seconds)
	for i := 1; i < len(builds); i++ {
		longestPause = max(longestPause, builds[i].Start-builds[i-1].Start)
	}
	silence := now.Sub(last.Time()) - time.Duration(last.Seconds)*time.Second
	return silence > max(leastSilence, 2*time.Duration(longestPause)*time.Second)
}
