package clue

import (
	"cmp"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

const (
	hour = 60 * 60
	day  = 24 * hour
	// unknown is the level of a build that a factor cannot place.
	unknown = -1
)

// factor sorts builds into levels, such as the 24 hours of the day. A clue marks some of the levels.
type factor struct {
	kind Kind
	// cycle is the seconds after which its levels repeat, or zero.
	cycle   int64
	levels  int
	levelOf func(history.BuildID) int32
	// windows gives the ranges of levels to try.
	windows func(each []count) []window
	part    func(level int) Part
}

// window is a range of levels, which may wrap around.
type window struct{ first, length int }

func (w window) has(level, levels int) bool { return (level-w.first+levels)%levels < w.length }

func (f *Finder) factors() []*factor {
	const thursday = 4 // 1 January 1970
	return []*factor{
		{
			kind: Worker, levels: len(f.workers), windows: eachWorker,
			levelOf: func(build history.BuildID) int32 { return f.workerOf[build] },
			part:    func(level int) Part { return Part{Name: f.workers[level]} },
		},
		f.timeFactor(Hour, hour, 24, 0, mostHours),
		f.timeFactor(Weekday, day, 7, thursday, mostWeekdays),
		{
			kind: Load, levels: len(slowSteps()), windows: slowestLevels,
			levelOf: func(build history.BuildID) int32 { return f.loadOf[build] },
			part:    func(level int) Part { return Part{Slowness: slowSteps()[level]} },
		},
	}
}

func (f *Finder) timeFactor(kind Kind, seconds int64, levels, offset, longest int) *factor {
	return &factor{
		kind: kind, cycle: seconds * int64(levels), levels: levels, part: func(int) Part { return Part{} },
		levelOf: func(build history.BuildID) int32 {
			if !f.dated.Test(uint(build)) {
				return unknown
			}
			return int32((f.Order.Starts[build]/seconds + int64(offset)) % int64(levels))
		},
		windows: func(each []count) (all []window) {
			for length := 1; length <= longest; length++ {
				for first := range levels {
					if each[first].expected > 0 && each[(first+length-1)%levels].expected > 0 {
						all = append(all, window{first, length})
					}
				}
			}
			return all
		},
	}
}

func eachWorker(each []count) (all []window) {
	for level, c := range each {
		if c.expected > 0 {
			all = append(all, window{level, 1})
		}
	}
	return all
}

func slowestLevels(each []count) (all []window) {
	for first := 1; first < len(each); first++ {
		if each[first].expected > 0 {
			all = append(all, window{first, len(each) - first})
		}
	}
	return all
}

// indexBuilds notes which builds have a known start time, and numbers the workers. A worker with only a build or two,
// as is usual in a cloud, could never be a clue, so all such workers share level 0.
func (f *Finder) indexBuilds() {
	builds := f.Snapshot.Builds
	made := map[string]int{}
	for id := range builds {
		made[builds[id].Worker]++
		f.dated.SetTo(uint(id), !builds[id].Guessed && builds[id].Start > 0)
	}
	levels := map[string]int32{"": unknown}
	f.workers, f.workerOf = []string{""}, make([]int32, len(builds))
	for id := range builds {
		name := builds[id].Worker
		if _, known := levels[name]; !known && made[name] >= fewestFlakes {
			levels[name], f.workers = int32(len(f.workers)), append(f.workers, name)
		}
		f.workerOf[id] = levels[name]
	}
}

// lead is a candidate clue. It is dropped if a stronger clue explains it.
type lead struct {
	Clue
	factor   *factor
	marks    marks
	strength float64
}

// lead returns nil if chance explains the best of a factor's windows, given how many were tried.
func (s *search) lead(f *factor) *lead {
	lanes := s.survey(f.cycle, func(build history.BuildID) bool { return f.levelOf(build) != unknown })
	each, all := lanes.counts(f.levels, f.levelOf)
	type scored struct {
		window
		strength float64
	}
	windows := f.windows(each)
	chance := kindChance / float64(len(windows))
	var best []scored
	for _, w := range windows {
		var in count
		for i := range w.length {
			in = in.plus(each[(w.first+i)%f.levels])
		}
		if strength := in.strength(all); isPromising(strength, chance) && (f.kind != Worker || w.first > 0) {
			best = append(best, scored{w, strength})
		}
	}
	slices.SortStableFunc(best, func(a, b scored) int { return cmp.Compare(b.strength, a.strength) })
	// Several workers may be at fault, while the windows of other kinds overlap.
	if f.kind != Worker {
		best = best[:min(1, len(best))]
	}
	marksOf := func(chosen ...scored) marks {
		return func(build history.BuildID) bool {
			level := int(f.levelOf(build))
			return level != unknown &&
				slices.ContainsFunc(chosen, func(w scored) bool { return w.has(level, f.levels) })
		}
	}
	best = slices.DeleteFunc(best, func(w scored) bool { return !lanes.isRare(marksOf(w), chance) })
	if len(best) == 0 {
		return nil
	}
	found := &lead{Clue: s.describe(f, marksOf(best...)), factor: f, marks: marksOf(best...)}
	for _, w := range best {
		found.strength += w.strength
	}
	if f.cycle > 0 {
		found.First, found.Length = best[0].first, best[0].length
	}
	if !found.standsOut() {
		return nil
	}
	return found
}

func (s *search) describe(f *factor, marked marks) Clue {
	c := Clue{Kind: f.kind}
	for level := range f.levels {
		c.Parts = append(c.Parts, f.part(level))
	}
	s.tally(func(build history.BuildID, run stats.Rate) {
		if level := f.levelOf(build); level != unknown {
			part := &c.Parts[level]
			part.Rate, part.Marked = part.Plus(run), marked(build)
			c.add(run, part.Marked)
		}
	})
	if f.cycle == 0 {
		c.Parts = slices.DeleteFunc(c.Parts, func(p Part) bool { return p.Runs == 0 })
	}
	return c
}

func (c *Clue) add(run stats.Rate, marked bool) {
	if marked {
		c.Here = c.Here.Plus(run)
	} else {
		c.Elsewhere = c.Elsewhere.Plus(run)
	}
}
