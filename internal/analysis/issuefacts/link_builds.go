package issuefacts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/history"
)

// maxRecurring is the most tests that linked builds may have in common. More are an outage, not the subject.
const maxRecurring = 10

// buildIndex finds builds by a link, and their failures.
type buildIndex struct {
	// builders holds the builders whose pages are under each server, and pages the builds whose address is their own.
	builders map[string][]history.BuilderID
	pages    map[string][]history.BuildID
	// failures holds the positions of each build's failures.
	failures [][]int32
}

func indexBuilds(s *history.Snapshot) *buildIndex {
	x := &buildIndex{builders: map[string][]history.BuilderID{}, pages: map[string][]history.BuildID{}}
	for id := range s.Builds {
		b := &s.Builds[id]
		numbered := strings.HasSuffix(b.URLPattern, history.NumberMark)
		if id > 0 && numbered && b.Builder == s.Builds[id-1].Builder && b.URLPattern == s.Builds[id-1].URLPattern {
			continue
		}
		switch link, ok := parseBuildLink(b.URL()); {
		case !ok:
		case link.Number != b.Number || !numbered:
			x.pages[link.server()+"/"+link.Number] = append(x.pages[link.server()+"/"+link.Number], history.BuildID(id))
		case !slices.Contains(x.builders[link.server()], b.Builder):
			x.builders[link.server()] = append(x.builders[link.server()], b.Builder)
		}
	}
	x.failures = make([][]int32, len(s.Builds))
	for i, f := range s.Failures {
		x.failures[f.Build] = append(x.failures[f.Build], int32(i))
	}
	return x
}

// find returns the builds that a link means. One that started after the link was posted only reuses its number.
func (l *Linker) find(link BuildLink) []history.BuildID {
	x, s := l.builds(), l.snapshot
	found := slices.Clone(x.pages[link.server()+"/"+link.Number])
	for id, builder := range s.Builders {
		if builder.Name != link.Builder && !slices.Contains(x.builders[link.server()], history.BuilderID(id)) {
			continue
		}
		for build := builder.First; build < builder.End; build++ {
			if s.Builds[build].Number == link.Number && !slices.Contains(found, build) {
				found = append(found, build)
			}
		}
	}
	return slices.DeleteFunc(found, func(id history.BuildID) bool {
		return !link.Posted.IsZero() && s.Builds[id].Start > link.Posted.Unix()+clockSlack
	})
}

// clockSlack allows, in seconds, for a date without a time of day.
const clockSlack = 24 * 60 * 60

// linkBuilds links a failure of a linked build only if something else points at it: the issue names it
// or pastes its output or, naming no test, links a build where nothing else failed or two where it did.
func (l *Linker) linkBuilds(links *Links, facts Facts) {
	recurring := map[history.TestID]Link{}
	seenIn := map[history.TestID]string{}
	for _, link := range facts.Builds {
		mayInfer := len(facts.Tests) == 0 && !link.passed
		for _, build := range l.find(link) {
			links.Builds = append(links.Builds, build)
			failures := l.builds().failures[build]
			for _, i := range failures {
				failure := l.snapshot.Failures[i]
				candidate := Link{Test: failure.Test, How: ByBuild, Quote: link.Quote}
				switch first, seen := seenIn[failure.Test]; {
				case l.describes(links.unsettled, facts.Failures, failure), mayInfer && len(failures) == 1:
					links.Tests = append(links.Tests, candidate)
				case mayInfer && seen && first != link.URL:
					recurring[failure.Test] = cmp.Or(recurring[failure.Test], candidate)
				}
				seenIn[failure.Test] = link.URL
			}
		}
	}
	if len(recurring) <= maxRecurring {
		links.Tests = slices.AppendSeq(links.Tests, maps.Values(recurring))
	}
	slices.Sort(links.Builds)
	links.Builds = slices.Compact(links.Builds)
}

// describes reports whether a failure has a name that fitted too many tests by itself,
// or the signature of output that names no test.
func (l *Linker) describes(missing []Mention, pasted []PastedFailure, failure history.FailureRecord) bool {
	test := l.snapshot.Tests[failure.Test]
	key := l.snapshot.Variants[failure.Variant].Key
	return hasName(missing, test, testname.Same) ||
		slices.ContainsFunc(pasted, func(p PastedFailure) bool { return p.Test == "" && p.Signature.Key == key })
}

// indexSignatures lists the tests that have failed with each key of the rules, if
// the history shows it to be one signature, and not a weak one.
func indexSignatures(s *history.Snapshot) map[string][]history.TestID {
	byKey := map[string][]history.TestID{}
	learned := map[string]history.SignatureID{}
	ambiguous := map[string]bool{}
	for _, f := range s.Failures {
		key := s.Variants[f.Variant].Key
		if first, seen := learned[key]; seen && first != f.Signature || s.Signatures[f.Signature].Weak {
			ambiguous[key] = true
		}
		learned[key] = f.Signature
		if tests := byKey[key]; len(tests) == 0 || tests[len(tests)-1] != f.Test {
			byKey[key] = append(tests, f.Test)
		}
	}
	for key := range ambiguous {
		delete(byKey, key)
	}
	return byKey
}

func (l *Linker) linkSignatures(links *Links, pasted []PastedFailure) {
	for _, failure := range pasted {
		for _, test := range l.signatures()[failure.Signature.Key] {
			links.Tests = append(links.Tests, Link{Test: test, How: BySignature, Quote: failure.Signature.Title})
		}
	}
}
