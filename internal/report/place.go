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
	Weeks    []Totals
	Builders []*Builder
	// Flakes are the tests that have flaked here.
	Flakes []TestCounts
}

// Platform is an os and an arch, or what else sets some builders apart.
type Platform struct {
	Place
	OS, Arch string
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
		platform := platforms[record.RunsOn.Name]
		if platform == nil {
			platform = &Platform{OS: record.RunsOn.OS, Arch: record.RunsOn.Arch}
			path := pagePath("platforms", cmp.Or(record.RunsOn.FullName, record.RunsOn.Name))
			platform.Place = r.newPlace(record.RunsOn.Name, path)
			platforms[platform.Name] = platform
		}
		builder := r.newBuilder(history.BuilderID(id), platform)
		r.Builders = append(r.Builders, builder)
		platform.include(builder)
		r.add(builder.Totals)
		for i, totals := range builder.Weeks {
			r.Weeks[i].add(totals)
		}
	}
	r.Platforms = slices.SortedFunc(maps.Values(platforms), func(a, b *Platform) int {
		return cmp.Compare(a.Name, b.Name)
	})
}

func (p *Platform) include(builder *Builder) {
	p.Builders = append(p.Builders, builder)
	p.add(builder.Totals)
	for i, totals := range builder.Weeks {
		p.Weeks[i].add(totals)
	}
}

// FormerPlatforms are those whose builders are all listed under other names now. They have no Flakes.
func (r *Report) FormerPlatforms() []*Platform {
	byName := map[string]*Platform{}
	for id, record := range r.History.Builders {
		if name := record.RunsOn.Former; name != "" {
			if byName[name] == nil {
				byName[name] = &Platform{Place: r.newPlace(name, pagePath("platforms", name))}
			}
			byName[name].include(r.Builders[id])
		}
	}
	for _, platform := range r.Platforms {
		maps.DeleteFunc(byName, func(_ string, former *Platform) bool { return former.Path == platform.Path })
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Platform) int { return cmp.Compare(a.Name, b.Name) })
}

// Successor is the platform that all the builders of a former one are on now, or nil.
func (p *Platform) Successor() *Platform {
	now := p.Builders[0].Platform
	if slices.ContainsFunc(p.Builders, func(b *Builder) bool { return b.Platform != now }) {
		return nil
	}
	return now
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
	b := &Builder{ID: id, Platform: platform, Newest: record.End - 1}
	b.Place = r.newPlace(record.Name, pagePath("builders", fullName))
	b.Builders = []*Builder{b}
	workers := map[string]*Totals{}
	for i, w := range r.Weeks {
		first, end := r.Verdicts.Order.Between(id, w.Start.Unix(), w.End.Unix())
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
	b.Silent = b.Try < b.Builds && r.isSilent(id, r.End)
	return b
}

// isSilent compares the time since the last build with the builder's recent pauses, which include its weekends.
func (r *Report) isSilent(builder history.BuilderID, now time.Time) bool {
	const recentBuilds, leastSilence = 50, 2 * day
	first, end := r.Verdicts.Order.Between(builder, history.Beginning, now.Unix()+1)
	if first == end {
		return true
	}
	builds := r.History.Builds[max(first, end-recentBuilds):end]
	last := &builds[len(builds)-1]
	longestPause := int64(last.Seconds)
	for i := 1; i < len(builds); i++ {
		longestPause = max(longestPause, builds[i].Start-builds[i-1].Start)
	}
	silence := now.Sub(last.Time()) - time.Duration(last.Seconds)*time.Second
	return silence > max(leastSilence, 2*time.Duration(longestPause)*time.Second)
}

// WorstWorker returns the worker that flakes hit most, and whether its interval lies wholly above that
// of the rest. That is stricter than a test at 5%, as picking the worst of many calls for.
func (b *Builder) WorstWorker() (worst Worker, standsOut bool) {
	floor := func(w Worker) float64 { low, _ := w.Interval(); return low }
	worst = slices.MaxFunc(b.Workers, func(x, y Worker) int { return cmp.Compare(floor(x), floor(y)) })
	_, high := b.Minus(worst.Rate).Interval()
	return worst, floor(worst) > high
}
