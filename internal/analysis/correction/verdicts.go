package correction

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/verdict"
	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// Outputs returns those outputs of a test that the store kept, by the index of their failure.
type Outputs func(history.TestID) (map[int]string, error)

// Overrules finds the failures that each rule fits. The result is indexed like the rules.
func Overrules(f *Finder, rules []config.VerdictRule, outputs Outputs) ([]verdict.Overrule, error) {
	s := f.snapshot
	overrules := make([]verdict.Overrule, len(rules))
	for n := range rules {
		rule, overrule := &rules[n], &overrules[n]
		overrule.Is, overrule.Why = verdict.Named(rule.Is), rule.Why
		onBuilder := make([]bool, len(s.Builders))
		for id := range onBuilder {
			onBuilder[id] = rule.FitsBuilder(s.Builders[id].Name)
		}
		printed := outputMatcher{Snapshot: s, pattern: rule.Output, outputs: outputs, test: history.NoTest}
		for i := range f.failuresOf(rule.Tests) {
			if build := &s.Builds[s.Failures[i].Build]; !onBuilder[build.Builder] || !rule.FitsBuild(build.Number, build.Time()) {
				continue
			}
			if matches, err := printed.matches(i); err != nil {
				return nil, err
			} else if matches {
				overrule.Failures = append(overrule.Failures, int32(i))
			}
		}
	}
	return overrules, nil
}

// failuresOf yields, in order, the failures of the tests that some patterns mean or, given none, all.
func (f *Finder) failuresOf(patterns []string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; len(patterns) == 0 && i < len(f.snapshot.Failures); i++ {
			if !yield(i) {
				return
			}
		}
		for _, test := range f.Find(patterns...) {
			for i, end := f.snapshot.FailuresOf(test); i < end; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// outputMatcher tries a pattern on failures, which come in the order of their tests.
type outputMatcher struct {
	*history.Snapshot
	pattern *regexp.Regexp
	outputs Outputs
	// kept holds the outputs of test, by their variant.
	test history.TestID
	kept map[history.VariantID][]keptOutput
}

type keptOutput struct {
	failure int
	finish  int64
	matches bool
}

// matches judges a failure whose output was not kept by its key lines, and by the next one like it that was.
func (m *outputMatcher) matches(failure int) (bool, error) {
	if m.pattern == nil {
		return true, nil
	}
	f := &m.Failures[failure]
	if err := m.read(f.Test); err != nil {
		return false, err
	}
	kept := m.kept[f.Variant]
	next, _ := slices.BinarySearchFunc(kept, m.finish(failure), func(k keptOutput, finish int64) int {
		return int(k.finish - finish)
	})
	if len(kept) > 0 {
		like := kept[min(next, len(kept)-1)]
		for _, k := range kept[next:] {
			if k.failure == failure {
				return k.matches, nil
			} else if k.finish > like.finish {
				break
			}
		}
		// Their numbers may differ.
		if like.matches && (m.Failures[like.failure].Numbers == f.Numbers ||
			!strings.ContainsAny(m.pattern.String(), "0123456789")) {
			return true, nil
		}
	}
	variant := &m.Variants[f.Variant]
	return m.pattern.MatchString(signature.KeyLines(variant, m.Numbers[f.Numbers])), nil
}

func (m *outputMatcher) finish(failure int) int64 {
	build := &m.Builds[m.Failures[failure].Build]
	return build.Start + int64(build.Seconds)
}

func (m *outputMatcher) read(test history.TestID) error {
	if test == m.test {
		return nil
	}
	outputs, err := m.outputs(test)
	m.test, m.kept = test, map[history.VariantID][]keptOutput{}
	for failure, output := range outputs {
		variant := m.Failures[failure].Variant
		m.kept[variant] = append(m.kept[variant], keptOutput{failure, m.finish(failure), m.pattern.MatchString(output)})
	}
	for _, kept := range m.kept {
		slices.SortFunc(kept, func(a, b keptOutput) int { return cmp.Or(int(a.finish-b.finish), a.failure-b.failure) })
	}
	return err
}
