package flake

import (
	"math"
	"slices"

	"flakeboard/internal/history"
)

const (
	// rounds of weighing the tests and learning the farm's habits from the result.
	rounds = 8
	// soloShare of breaks hit one test only.
	soloShare = 0.5
	// relandShare of breaks come back, after relandSeconds on average.
	relandShare   = 0.15
	relandSeconds = 2 * 24 * 3600
	// steadyShare of flakes are as old as the history, and as many outlast it.
	steadyShare = 0.7
	// burstShare is the weight of a flake's rate at the time and place of a failure, against its overall rate.
	burstShare = 0.2
	// strayFlakes is how many failures a flake is expected to have outside its home.
	strayFlakes = 0.02
	// A flake's rate is one of a series that halves from highestRate. Each is as likely as
	// the next, but for those above commonRate.
	highestRate = 0.64
	commonRate  = 0.2
)

// model weighs "a flake" against "breaks" for each strain, by how likely each makes the runs.
type model struct {
	*farm
	exposure [reaches][lengths]float64
	rates    []flakeRate
	// visible is the weight of the rates that would show in a typical place of each scope.
	visible [builderScopes]float64

	habits habits
	census *census
	// learned gathers the habits of the next round.
	learned habits
}

// flakeRate is a rate, the negative logarithm of the chance of a pass at it, and its prior weight.
type flakeRate struct{ rate, hazard, weight float64 }

func newModel(f *farm) *model {
	m := &model{farm: f, exposure: f.exposure(), habits: imaginedHabits()}
	runs := float64(f.Tested.Count() + 1)
	for rate := highestRate; rate*runs > 0.1; rate /= 2 {
		weight := min(1, commonRate*commonRate/(rate*rate))
		m.rates = append(m.rates, flakeRate{rate, -math.Log1p(-rate), weight})
		for scope := range m.visible {
			m.visible[scope] -= weight * math.Expm1(-rate*runs/float64(len(f.sizes[scope])))
		}
	}
	return m
}

// learn weighs the dossiers again and again, each time by the habits that the last round found.
// The sketches only count in the census.
func (m *model) learn(dossiers, sketches []*dossier) {
	tests := int32(max(1, len(m.Tests)))
	for i := range m.Builds {
		tests = max(tests, m.Builds[i].Counts.Tests)
	}
	m.census = m.takeCensus(nil, float64(tests))
	for round := range rounds {
		m.learned = imaginedHabits()
		for _, d := range dossiers {
			m.weigh(d, round > 1)
		}
		// The first round knows nothing of company, and so counts a break once for each of its tests.
		if round > 0 {
			m.habits = m.learned
		}
		m.census = m.takeCensus(slices.Concat(dossiers, sketches), float64(tests))
	}
}

// weigh updates what is believed of one test. Related tests have a say only once their own evidence is in.
func (m *model) weigh(d *dossier, related bool) {
	flakes, breaks := d.totals()
	for i := range d.strains {
		s := &d.strains[i]
		otherFlakes, otherBreaks := flakes-s.flaky, breaks-s.breaks
		if !related {
			otherFlakes, otherBreaks = 0, 0
		}
		h := hearing{model: m, test: d.test, strain: s, otherFlakes: otherFlakes, otherBreaks: otherBreaks, kinship: 1}
		if related {
			h.kinship = m.kinship(s)
		}
		h.hold()
	}
}

// weighStranger weighs a test that took no part in the learning. One strain of very many episodes needs no second look.
func (m *model) weighStranger(d *dossier) {
	m.weigh(d, false)
	if len(d.strains) > 1 || len(d.strains[0].exhibits) <= episodesPerDossier {
		m.weigh(d, true)
	}
}

// kinship is the factor by which other tests with the same strong signature raise the odds of a flake.
func (m *model) kinship(s *strain) float64 {
	if s.signature == variedOutput || m.Signatures[s.signature].Weak {
		return 1
	}
	kin := m.census.kin[s.signature]
	flakes, breaks := max(0, kin.flakes-s.flaky), max(0, kin.breaks-min(s.breaks, 1-s.flaky))
	return (flakes + 1.0/sameOutput) / (breaks + 1.0/sameOutput)
}

// repeatChance is the chance that a new break of a test happens to have a signature.
func (m *model) repeatChance(signature history.SignatureID) float64 {
	if signature == variedOutput {
		return 1
	}
	if !m.Signatures[signature].Weak {
		return rareOutput
	}
	kin := m.census.kin[m.symptom(signature)]
	return max(rareOutput, (kin.flakes+kin.breaks+1)/(m.census.strains+1))
}

// breakWeights is the expected number of breaks with a footprint, by reach and length.
func (m *model) breakWeights(fp *footprint) (weights [reaches][lengths]float64, byReach [reaches]float64) {
	for reach := range reaches {
		if fp.room[reach][0] == 0 {
			continue
		}
		usual := m.habits.lengthsFor(reach)
		scale := m.habits.breaks[reach] * fp.choice[reach] / sum(usual[:])
		for length, room := range fp.room[reach] {
			weights[reach][length] = scale * usual[length] * float64(room) / m.exposure[reach][length]
		}
		byReach[reach] = sum(weights[reach][:])
	}
	return weights, byReach
}

// relandWeight is the chance that the break of one episode comes back and leaves another.
func (m *model) relandWeight(earlier *exhibit, a *account, e *exhibit) float64 {
	room := 0.0
	for reach, weight := range a.byReach {
		scope := Scope(reach)
		if weight == 0 || scope != anyBuilders && m.placeOf(earlier.first, scope) != m.placeOf(e.first, scope) ||
			scope == anyBuilders && !slices.Equal(earlier.builders, e.builders) {
			continue
		}
		usual := m.habits.lengthsFor(scope)
		for length, count := range usual {
			room += weight / a.usual * count / sum(usual[:]) * float64(e.room[reach][length])
		}
	}
	gap := max(0, float64(m.moment[e.first]-m.moment[earlier.last]))
	return relandShare * room * m.pace / relandSeconds * math.Exp(-gap/relandSeconds)
}
