package trend

import (
	"cmp"
	"maps"
	"slices"

	"flakeboard/internal/analysis/stats"
	"flakeboard/internal/history"
)

// Where is the place to which a flake belongs.
type Where struct {
	Scope history.Scope
	// Name is that of the os, arch, platform, builder or worker.
	Name string
	// Elsewhere has no flakes if the flake is only Here, and a few if it is mostly Here.
	Here, Elsewhere stats.Rate
}

// Where returns the narrowest place that the runs elsewhere are enough to show. A place must
// stand out from the wider one around it: a builder is not named for a flake of its whole platform.
// Where several names fit the same runs, it gives the platform. Package clue finds workers.
func (r *Runs) Where() Where {
	s := r.farm.Snapshot
	rates := make([]stats.Rate, len(s.Builders))
	var all stats.Rate
	for id := range rates {
		rates[id] = r.rateOn(history.BuilderID(id))
		all = all.Plus(rates[id])
	}
	best := Where{Here: all}
	for scope := history.ScopeOS; scope <= history.ScopeBuilder; scope++ {
		places := map[string]stats.Rate{}
		for id := range s.Builders {
			name := s.Builders[id].PlaceIn(scope)
			places[name] = places[name].Plus(rates[id])
		}
		found := worstPlace(scope, places, all)
		if found.narrows(best) || scope == history.ScopePlatform && best.Scope != history.ScopeAnywhere &&
			found.Here == best.Here {
			best = found
		}
	}
	return best
}

// OnWorker narrows a place to a worker that is known to stand out, if that has most of the flakes.
func (r *Runs) OnWorker(wider Where, name string) Where {
	w := Where{Scope: history.ScopeWorker, Name: name}
	for build := range r.Runs.EachSet() {
		if r.farm.Snapshot.Builds[build].Worker == name {
			w.Here = w.Here.Plus(r.Rate(history.BuildID(build), history.BuildID(build+1)))
		}
	}
	if w.Elsewhere = wider.Here.Plus(wider.Elsewhere).Minus(w.Here); w.holdsMost() {
		return w
	}
	return wider
}

// worstPlace returns the place with most flakes.
func worstPlace(scope history.Scope, places map[string]stats.Rate, all stats.Rate) Where {
	if len(places) == 0 {
		return Where{}
	}
	name := slices.MaxFunc(slices.Sorted(maps.Keys(places)), func(a, b string) int {
		return cmp.Compare(places[a].Flaky, places[b].Flaky)
	})
	return Where{Scope: scope, Name: name, Here: places[name], Elsewhere: all.Minus(places[name])}
}

func (w Where) holdsMost() bool {
	known := w.Name != "" && w.Name != history.Unknown
	return known && float64(w.Here.Flaky) >= placeShare*float64(w.Here.Flaky+w.Elsewhere.Flaky)
}

// narrows reports whether w stands out from the rest of a wider place.
func (w Where) narrows(wider Where) bool {
	rest := wider.Here.Minus(w.Here)
	rest.Flaky = max(0, rest.Flaky)
	if !w.holdsMost() || rest.Runs <= rest.Flaky || w.Here.Value() < placeRatio*rest.Value() {
		return false
	}
	// The flakes could have gathered in any place of this size, and some place always has the first.
	places := float64(wider.Here.Runs) / float64(w.Here.Runs)
	return w.Here.ChanceAbove(rest)*places < placeChance
}
