package prepare

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// settleRevisions gives each build the revision of the code that it tested, or none. A build may report the revision
// of its build scripts instead, which stays the same while the code changes. A fix would then look like a rebuild that
// passed, and the failure like a flake.
func settleRevisions(s *history.Snapshot) {
	var unsure []*history.BuilderRecord
	for i := range s.Builders {
		b := &s.Builders[i]
		if len(s.Requests) > 0 {
			chooseRevisions(s, b)
		}
		if repeats := repeatsOf(s, b, nil); len(repeats) >= minRepeats {
			unsure = append(unsure, b)
		}
	}
	if len(unsure) == 0 {
		return
	}
	code := newCodeHistory(s, unsure)
	for _, b := range unsure {
		if repeats := repeatsOf(s, b, code.revisions); code.changedDuring(repeats) || addsTests(s, repeats) {
			forgetRevisions(s, b)
		}
	}
}

var hashPattern = regexp.MustCompile(`^[0-9a-f]{7,}$`)

// chooseRevisions decides between the revision that a builder was asked for and the revision that it checked out.
// Whichever changes more often is taken as the code's revision.
func chooseRevisions(s *history.Snapshot, b *history.BuilderRecord) {
	asked, got := map[string]bool{}, map[string]bool{}
	for id := b.First; id < b.End; id++ {
		if request, ok := s.Requests[id]; ok {
			asked[request.Revision] = true
			got[s.Builds[id].Revision] = true
		}
	}
	// seenWith maps each chosen revision to the revision that was not chosen in the same build.
	seenWith := map[string]string{}
	for id := b.First; id < b.End && len(asked) > 0; id++ {
		build := &s.Builds[id]
		request, differs := s.Requests[id]
		other := cmp.Or(request.Revision, build.Revision)
		// A try build checks out a merge, and a step may be set to take the newest commit.
		likelier := build.Change == "" && build.Position == 0 &&
			(request.Position != 0 || hashPattern.MatchString(request.Revision))
		prefersRequest := len(asked) > len(got) || len(asked) == len(got) && likelier
		switch {
		case differs && prefersRequest:
			other = build.Revision
			build.Revision, build.Position = request.Revision, request.Position
		case !differs && !build.AsRequested:
			if len(asked) > len(got) && got[build.Revision] && build.Position == 0 {
				build.Revision = "" // It was asked for the newest code, whichever that was.
			}
			continue
		}
		// With several codebases, a build is a rebuild only if both revisions are the same.
		if first, seen := seenWith[build.Revision]; seen && first != other {
			build.Revision += "+" + other
		} else if build.Counts.Tests > 0 {
			seenWith[build.Revision] = other
		}
	}
}

// isVouchedFor reports whether the source says that a build's revision belongs to the code under test.
func isVouchedFor(s *history.Snapshot, id history.BuildID) bool {
	_, requested := s.Requests[id]
	return s.Builds[id].Position != 0 || s.Builds[id].AsRequested || requested
}

// repeat is a build, and the previous build with the same revision.
type repeat struct{ before, build history.BuildID }

// repeatsOf looks at a builder's builds whose revision the source does not vouch for. If at least half of them repeat
// a revision that is not in known, it returns the repeats.
func repeatsOf(s *history.Snapshot, b *history.BuilderRecord, known map[string]bool) (repeats []repeat) {
	latest := map[string]history.BuildID{}
	builds := 0
	for id := b.First; id < b.End; id++ {
		build := &s.Builds[id]
		if build.Revision == "" || build.Try || isVouchedFor(s, id) {
			continue
		}
		builds++
		if before, ok := latest[build.Revision]; ok && !known[build.Revision] {
			repeats = append(repeats, repeat{before, id})
		}
		latest[build.Revision] = id
	}
	if len(repeats) < max(minRepeats, (builds+1)/2) {
		return nil
	}
	return repeats
}

// codeHistory says when the code changed, according to the builders whose revisions can be trusted.
type codeHistory struct {
	*history.Snapshot
	revisions map[string]bool
	// firstBuilt holds, for each branch and in order, when each revision was first built.
	firstBuilt map[string][]int64
	// sharesTests holds the builds that ran a test which a trusted builder runs too. Other builds may belong to
	// another project.
	sharesTests bitset.BitSet
	// listedBranch is, for each source, the branch of most of the builds whose commits it lists.
	listedBranch map[string]string
}

func newCodeHistory(s *history.Snapshot, unsure []*history.BuilderRecord) *codeHistory {
	c := &codeHistory{
		Snapshot: s, revisions: map[string]bool{}, firstBuilt: map[string][]int64{}, listedBranch: map[string]string{},
	}
	type commit struct{ branch, revision string }
	type line struct{ source, branch string }
	starts := map[commit]int64{}
	listed := map[line]int{}
	var builds bitset.BitSet
	for i := range s.Builders {
		b := &s.Builders[i]
		follows := !slices.Contains(unsure, b) && c.followsCode(b)
		for id := b.First; id < b.End; id++ {
			build := &s.Builds[id]
			isTrusted := follows || isVouchedFor(s, id)
			if build.Revision == "" || build.Try || !isTrusted {
				continue
			}
			builds.Set(uint(id))
			c.revisions[build.Revision] = true
			key := commit{build.Branch, build.Revision}
			starts[key] = min(cmp.Or(starts[key], build.Start), build.Start)
			if here := (line{build.Source, build.Branch}); build.Position != 0 {
				if listed[here]++; listed[here] > listed[line{here.source, c.listedBranch[here.source]}] {
					c.listedBranch[here.source] = here.branch
				}
			}
		}
	}
	for key, start := range starts {
		c.firstBuilt[key.branch] = append(c.firstBuilt[key.branch], start)
	}
	for _, times := range c.firstBuilt {
		slices.Sort(times)
	}
	c.findSharedTests(&builds)
	return c
}

// followsCode reports whether a builder's revisions can be trusted. If the source lists commits, one revision must be
// among them. Otherwise the builder must have built several revisions.
func (c *codeHistory) followsCode(b *history.BuilderRecord) bool {
	builds := c.Builds[b.First:b.End]
	if len(c.CommitTimes[builds[0].Source]) > 0 {
		return slices.ContainsFunc(builds, func(build history.BuildRecord) bool { return build.Position != 0 })
	}
	revisions := map[string]bool{}
	for i := 0; i < len(builds) && len(revisions) < fewestRevisions; i++ {
		revisions[builds[i].Revision] = true
	}
	return len(revisions) == fewestRevisions
}

func (c *codeHistory) findSharedTests(builds *bitset.BitSet) {
	// Marking only the ends of each span keeps the cost to that of the spans.
	opened := make([]int32, len(c.Builds)+1)
	for test := range history.TestID(len(c.Tests)) {
		shared := false
		for first, end := range c.Spans(test) {
			next, found := builds.NextSet(uint(first))
			if shared = found && next < uint(end); shared || !found {
				break
			}
		}
		for first, end := range c.Spans(test) {
			if shared {
				opened[first]++
				opened[end]--
			}
		}
	}
	var open int32
	for id, n := range opened {
		open += n
		c.sharesTests.SetTo(uint(id), open > 0)
	}
}

// changedDuring reports whether new code arrived between the two builds of at least half of the repeats.
// A repeat with no new code in between is a real rebuild.
func (c *codeHistory) changedDuring(repeats []repeat) bool {
	changed := 0
	for _, r := range repeats {
		build := &c.Builds[r.build]
		anyBetween := func(times []int64) bool {
			next, _ := slices.BinarySearch(times, c.Builds[r.before].Start+1)
			return next < len(times) && times[next] <= build.Start
		}
		onListedBranch := cmp.Or(c.listedBranch[build.Source], build.Branch) == build.Branch
		commitLanded := onListedBranch && anyBetween(c.CommitTimes[build.Source])
		othersMovedOn := c.sharesTests.Test(uint(r.build)) && anyBetween(c.firstBuilt[build.Branch])
		if commitLanded || othersMovedOn {
			changed++
		}
	}
	return changed >= max(minRepeats, (len(repeats)+1)/2)
}

// addsTests reports whether the number of tests keeps growing while the revision stands still.
func addsTests(s *history.Snapshot, repeats []repeat) bool {
	var rises, falls int
	isCounted := func(b *history.BuildRecord) bool { return !b.Partial && b.Counts.Tests > 0 }
	for _, r := range repeats {
		before, build := &s.Builds[r.before], &s.Builds[r.build]
		switch {
		case !isCounted(before) || !isCounted(build):
		case build.Counts.Tests > before.Counts.Tests:
			rises++
		case build.Counts.Tests < before.Counts.Tests:
			falls++
		}
	}
	return rises >= risesPerFall*(falls+1)
}

func forgetRevisions(s *history.Snapshot, b *history.BuilderRecord) {
	var count int
	var source string
	for id := b.First; id < b.End; id++ {
		if build := &s.Builds[id]; build.Revision != "" && !isVouchedFor(s, id) {
			build.Revision = ""
			source = build.Source
			count++
		}
	}
	reason := fmt.Sprintf("its revision stays the same while the code changes, so it is taken for that of something "+
		"else, such as the build scripts; %s count as having none, and confirm no flake", plain.Count(count, "build"))
	s.Assumptions = append(s.Assumptions,
		history.Omission{Source: source, Subject: b.Name, Reason: reason, Harmless: true, Assumed: true})
}
