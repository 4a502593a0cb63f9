package report

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/history"
)

// Places is the builders and the platforms.
type Places struct {
	// Builders are indexed by BuilderID, and Platforms are ordered by name.
	Builders  []*Builder
	Platforms []*Platform
	// Totals covers the builds of the whole history.
	Totals

	history *history.Snapshot
}

// Place is what platforms and builders have in common.
type Place struct {
	Name, Path string
	Totals
	Weeks    []Totals
	Builders []*Builder
	// Flakes are the tests that have flaked here.
	Flakes []Ranked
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
	RunsOn   history.Platform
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

func newPlaces(past *Past, calendar *Calendar) *Places {
	p := &Places{history: past.History, Totals: calendar.In(calendar.Weeks)}
	platforms := map[string]*Platform{}
	for id := range history.BuilderID(len(past.History.Builders)) {
		builder := newBuilder(past, calendar, id)
		on := builder.RunsOn
		if platforms[on.Name] == nil {
			place := Place{Name: on.Name, Path: pagePath("platforms", cmp.Or(on.FullName, on.Name))}
			place.Weeks = make([]Totals, len(calendar.Weeks))
			platforms[on.Name] = &Platform{place, on.OS, on.Arch}
		}
		platform := platforms[on.Name]
		builder.Platform, platform.Builders = platform, append(platform.Builders, builder)
		platform.add(builder.Totals)
		for i, totals := range builder.Weeks {
			platform.Weeks[i].add(totals)
		}
		p.Builders = append(p.Builders, builder)
	}
	p.Platforms = slices.SortedFunc(maps.Values(platforms), func(a, b *Platform) int { return cmp.Compare(a.Name, b.Name) })
	return p
}

func newBuilder(past *Past, calendar *Calendar, id history.BuilderID) *Builder {
	record := &past.History.Builders[id]
	// One name may be used on several stated platforms, as for a job in a matrix.
	fullName := record.Name
	if record.Platform != "" && record.Platform != record.Name {
		fullName += " on " + record.Platform
	}
	b := &Builder{ID: id, RunsOn: record.RunsOn, Newest: record.End - 1}
	b.Name, b.Path, b.Builders = record.Name, pagePath("builders", fullName), []*Builder{b}
	for _, w := range calendar.Weeks {
		builds := past.buildsOf(id, w.Span)
		b.weekStarts, b.Weeks = append(b.weekStarts, builds.first), append(b.Weeks, past.totalsOf(builds))
		b.add(b.Weeks[w.Index])
	}
	b.weekStarts = append(b.weekStarts, record.End)
	b.Silent = past.State.IsSilent(id)
	return b
}

// WorkersOf sums up a builder's builds by worker, in order of name. It leaves out the builds that name no worker.
func (p *Past) WorkersOf(b *Builder) (workers []Worker) {
	byName := map[string]Totals{}
	for build := p.History.Builders[b.ID].First; build <= b.Newest; build++ {
		if name := p.Build(build).Worker; name != "" {
			sum := byName[name]
			sum.add(p.totalsOf(buildRange{build, build + 1}))
			byName[name] = sum
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		workers = append(workers, Worker{name, byName[name]})
	}
	return workers
}

// BuilderOf returns the builder that ran a build.
func (p *Places) BuilderOf(id history.BuildID) *Builder {
	return p.Builders[p.history.Builds[id].Builder]
}

func (p *Places) platformOfFailure(i int32) *Platform {
	return p.BuilderOf(p.history.Failures[i].Build).Platform
}

// PlatformNamed finds a platform by its name, or by a former name that only its builders had. It may return nil.
func (p *Places) PlatformNamed(name string) (found *Platform) {
	if i := slices.IndexFunc(p.Platforms, func(platform *Platform) bool { return platform.Name == name }); i >= 0 {
		return p.Platforms[i]
	}
	// "linux-unknown" means "linux", even if some of its builders have since become "linux-aws".
	if i := slices.IndexFunc(p.Platforms, func(on *Platform) bool { return on.Name+"-"+history.Unknown == name }); i >= 0 {
		return p.Platforms[i]
	}
	for _, builder := range filter(p.Builders, func(b *Builder) bool { return slices.Contains(b.RunsOn.FormerNames(), name) }) {
		if found != nil && found != builder.Platform {
			return nil
		}
		found = builder.Platform
	}
	return found
}

// In sums the place's builds in some weeks.
func (p *Place) In(weeks []*Week) (sum Totals) {
	for _, w := range weeks {
		sum.add(p.Weeks[w.Index])
	}
	return sum
}

// isAmong returns a function that reports whether an id belongs to one of some builders.
func isAmong(builders []*Builder) func(history.BuilderID) bool {
	return func(id history.BuilderID) bool {
		return slices.ContainsFunc(builders, func(b *Builder) bool { return b.ID == id })
	}
}

// isAmongIDs returns a function that reports whether a builder has one of some ids.
func isAmongIDs(ids []history.BuilderID) func(*Builder) bool {
	return func(b *Builder) bool { return slices.Contains(ids, b.ID) }
}

// WorstWorker returns the worker that flakes hit most. It stands out if its 95% interval lies wholly above the
// interval of the other workers. That is a strict test, because the worst of many workers is often bad by luck.
func (b *Builder) WorstWorker(workers []Worker) (worst Worker, standsOut bool) {
	floor := func(w Worker) float64 { low, _ := w.Interval(); return low }
	worst = slices.MaxFunc(workers, func(x, y Worker) int { return cmp.Compare(floor(x), floor(y)) })
	_, high := b.Minus(worst.Rate).Interval()
	return worst, floor(worst) > high
}

// PlatformsOf names the platforms of some builders, in order of name.
func (p *Places) PlatformsOf(builders []history.BuilderID) (names []string) {
	for _, id := range builders {
		names = append(names, p.Builders[id].Platform.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
