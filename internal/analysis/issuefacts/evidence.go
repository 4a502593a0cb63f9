package issuefacts

import (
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
	// failures[starts[b]:starts[b+1]] are the positions of build b's failures.
	starts, failures []int32
}

func indexBuilds(s *history.Snapshot) *buildIndex {
	x := &buildIndex{builders: map[string][]history.BuilderID{}, pages: map[string][]history.BuildID{}}
	for id := range s.Builds {
		b := &s.Builds[id]
		if id > 0 && b.Builder == s.Builds[id-1].Builder && b.URLPattern == s.Builds[id-1].URLPattern && strings.HasSuffix(b.URLPattern, history.NumberMark) {
			continue
		}
		switch link, ok := parseBuildLink(b.URL()); {
		case !ok:
		case link.Number != b.Number || !strings.HasSuffix(b.URLPattern, history.NumberMark):
			x.pages[link.server()+"/"+link.Number] = append(x.pages[link.server()+"/"+link.Number], history.BuildID(id))
		case !slices.Contains(x.builders[link.server()], b.Builder):
			x.builders[link.server()] = append(x.builders[link.server()], b.Builder)
		}
	}
	x.starts, x.failures = make([]int32, len(s.Builds)+1), make([]int32, len(s.Failures))
	for _, f := range s.Failures {
		x.starts[f.Build]++
	}
	for id := range s.Builds {
		x.starts[id+1] += x.starts[id]
	}
	for i, f := range slices.Backward(s.Failures) {
		x.starts[f.Build]--
		x.failures[x.starts[f.Build]] = int32(i)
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
	var recurring []Link
	seenIn := map[history.TestID]string{}
	for _, link := range facts.Builds {
		for _, build := range l.find(link) {
			links.Builds = append(links.Builds, build)
			x := l.builds()
			failures := x.failures[x.starts[build]:x.starts[build+1]]
			for _, i := range failures {
				failure := l.snapshot.Failures[i]
				tie, open := Link{Test: failure.Test, How: ByBuild, Quote: link.Quote}, len(facts.Tests) == 0 && !link.passed
				switch first, seen := seenIn[failure.Test]; {
				case l.describes(links.Missing, facts.Failures, failure), open && len(failures) == 1:
					links.Tests = append(links.Tests, tie)
				case open && seen && first != link.URL && !slices.ContainsFunc(recurring, func(r Link) bool { return r.Test == tie.Test }) && len(recurring) <= maxRecurring:
					recurring = append(recurring, tie)
				}
				seenIn[failure.Test] = link.URL
			}
		}
	}
	if len(recurring) <= maxRecurring {
		links.Tests = append(links.Tests, recurring...)
	}
	slices.Sort(links.Builds)
	links.Builds = slices.Compact(links.Builds)
}

// describes reports whether a failure has a name that fitted too many tests by itself, or the signature of output that names no test.
func (l *Linker) describes(missing []Mention, pasted []PastedFailure, failure history.FailureRecord) bool {
	test, key := l.snapshot.Tests[failure.Test], l.snapshot.Signatures[failure.Signature].Key
	return slices.ContainsFunc(missing, func(m Mention) bool { return testname.Same(m.Name, test) }) ||
		slices.ContainsFunc(pasted, func(p PastedFailure) bool { return p.Test == "" && p.Signature.Key == key })
}

// indexSignatures lists the tests that have failed with each signature that is not weak.
func indexSignatures(s *history.Snapshot) map[string][]history.TestID {
	tests := make([][]history.TestID, len(s.Signatures))
	for _, f := range s.Failures {
		if list := tests[f.Signature]; !s.Signatures[f.Signature].Weak && (len(list) == 0 || list[len(list)-1] != f.Test) {
			tests[f.Signature] = append(list, f.Test)
		}
	}
	byKey := map[string][]history.TestID{}
	for id, list := range tests {
		if len(list) > 0 {
			byKey[s.Signatures[id].Key] = list
		}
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
