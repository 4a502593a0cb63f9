package report

import (
	"math"
	"slices"
	"time"

	"flakeboard/internal/analysis/platform"
	"flakeboard/internal/analysis/trend"
)

// proof is the status's own, unless a builder has left the test out since its last flake. The status looks
// only at builders on which the test has flaked, and so would never count a job that runs it in their place.
func (c *candidate) proof(state trend.State) Proof {
	r := c.report
	last := c.flakes[len(c.flakes)-1]
	if state.Status != trend.StatusFixed && slices.ContainsFunc(c.flaky, func(b *Builder) bool {
		builds := r.buildsOf(b, Span{r.TimeOf(last), r.End.Add(time.Second)})
		return c.runs.Rate(builds.first, builds.end).Runs < r.counted(builds)
	}) {
		return c.proofAt(r.End)
	}
	return Proof{
		Fixed: state.Status == trend.StatusFixed, LastFlake: last, QuietRuns: state.QuietRuns, RunsToGo: state.RunsToFixed,
		AssumedPasses: state.AssumedPasses,
	}
}

// proofAt asks for as many quiet runs as the status did at the last flake. Each platform on which
// the test was flaking then must give its share, from any builder that could have shown the flake.
func (c *candidate) proofAt(moment time.Time) Proof {
	r := c.report
	p := Proof{LastFlake: c.lastFlakeBy(moment)}
	last := r.TimeOf(p.LastFlake)
	needed := c.timeline().At(last).RunsToFixed
	if needed == 0 {
		// The status gives no figure for so rare a flake. Luck would give this quiet once in 100.
		needed = int(math.Ceil(math.Log(100) / c.Between(r.Start, last.Add(time.Second), c.flaky...).Value()))
	}
	active, quiet := Span{r.recentStart(last), last.Add(time.Second)}, Span{last.Add(time.Second), moment.Add(time.Second)}
	shares, total := map[*Platform]int{}, 0
	for _, builder := range c.flaky {
		in := c.Between(active.Start, active.End, builder)
		if in.Flaky > 0 && slices.ContainsFunc(builder.Platform.Builders, isBuilding) {
			shares[builder.Platform] += in.Runs
			total += in.Runs
		}
	}
	for _, on := range r.Platforms {
		if shares[on] == 0 {
			continue
		}
		runs := 0
		for _, builder := range c.peers {
			if c.standsFor(builder, on) && !c.isImmune(builder) {
				n := c.Between(quiet.Start, quiet.End, builder).Runs
				runs += n
				p.AssumedPasses = p.AssumedPasses || n > 0 && builder.Assumed > 0
			}
		}
		p.QuietRuns += runs
		if share := int(math.Ceil(float64(needed*shares[on]) / float64(total))); runs < share {
			p.RunsToGo += share - runs
			p.Lacking = append(p.Lacking, on.Name)
		}
	}
	p.Fixed = total > 0 && p.RunsToGo == 0
	return p
}

// isImmune reports whether a builder ran the test while it flaked, and clearly more quietly than the others.
func (c *candidate) isImmune(builder *Builder) bool {
	const chance = 0.05
	others := where(c.flaky, func(b *Builder) bool { return b != builder })
	return c.whileFlaking(others...).ChanceAbove(c.whileFlaking(builder)) < chance
}

// standsFor reports whether a builder's runs speak for a platform: it is on it or, where nothing tells
// the platform of either, it joined the farm after the first flake, as a job for quarantined tests does.
func (c *candidate) standsFor(builder *Builder, on *Platform) bool {
	return builder.Platform == on || c.report.isUnplaced(on.Builders[0]) && c.isLateAndUnplaced(builder)
}

func (c *candidate) isLateAndUnplaced(builder *Builder) bool {
	r := c.report
	return r.isUnplaced(builder) && r.TimeOf(r.History.Builders[builder.ID].First).After(r.TimeOf(c.FirstSeen))
}

func (r *Report) isUnplaced(builder *Builder) bool {
	record := &r.History.Builders[builder.ID]
	return record.Platform == "" && !platform.Known(record.RunsOn)
}
