package clue

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// indexLoad rates how slowly each build ran, by a measure that the build's own failures cannot change: the pace of
// its passes. On a builder that times no tests, it uses the length of the previous build, if that build had no flake.
func (f *Finder) indexLoad() {
	s := f.Snapshot
	f.loadOf = slices.Repeat([]int32{unknown}, len(s.Builds))
	for _, builder := range s.Builders {
		paces := f.paces[builder.First:builder.End]
		if !slices.ContainsFunc(paces, isKnown) {
			paces = make([]float32, len(paces))
			for before := builder.First; before+1 < builder.End; before++ {
				if f.Counted.Test(uint(before)) && !f.Hit.Test(uint(before)) {
					paces[before+1-builder.First] = float32(s.Builds[before].Seconds)
				}
			}
		}
		stretches := max(1, len(paces)/usualBuilds)
		for i := range stretches {
			first, end := i*len(paces)/stretches, (i+1)*len(paces)/stretches
			f.setLoad(builder.First+history.BuildID(first), paces[first:end])
		}
	}
}

func isKnown(pace float32) bool { return pace > 0 }

func (f *Finder) setLoad(first history.BuildID, paces []float32) {
	usual, steps := medianPace(slices.Clone(paces)), slowSteps()
	for i, pace := range paces {
		for level, least := range steps {
			if isKnown(pace) && float64(pace/usual) >= least {
				f.loadOf[int(first)+i] = int32(level)
			}
		}
	}
}

// medianPace is zero if none is known. It overwrites its argument.
func medianPace(paces []float32) float32 {
	return quantile(slices.DeleteFunc(paces, func(pace float32) bool { return !isKnown(pace) }), 0.5)
}

// quantile sorts the values, and is zero without any.
func quantile[T cmp.Ordered](values []T, share float64) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}
