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

// settleRevisions gives each build the revision of the code that it tested, or none. A build may report that of its
// scripts instead, which stays the same while the code changes, and a fix would then pass for a rebuild.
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

// chooseRevisions decides between what a builder was asked for and what it checked out. The one that changes more
// often is that of the code.
func chooseRevisions(s *history.Snapshot, b *history.BuilderRecord) {
	asked, got := map[string]bool{}, map[string]bool{}
	for id := b.First; id < b.End; id++ {
		if request, ok := s.Requests[id]; ok {
			asked[request.Revision] = true
			got[s.Builds[id].Revision] = true
		}
	}
	// seenWith holds the other revision of the first build of each chosen one.
	seenWith := map[string]string{}
	for id := b.First; id < b.End && len(asked) > 0; id++ {
		build := &s.Builds[id]
		request, differs := s.Requests[id]
		other := cmp.Or(request.Revision, build.Revision)
		// A try build checks out a merge, and a step may be set to take the newest commit.
		likelier := build.Change == "" && build.Position == 0 &&
			(request.Position != 0 || hashPattern.MatchString(request.Revision))
		switch {
		case differs && (len(asked) > len(got) || len(asked) == len(got) && likelier):
			other = build.Revision
			build.Revision, build.Position = request.Revision, request.Position
		case !differs && !build.AsRequested:
			if len(asked) > len(got) && got[build.Revision] && build.Position == 0 {
				build.Revision = "" // It was asked for the newest code, whichever that was.
			}
			continue
		}
		// As with several codebases, a rebuild is one only if both revisions are the same.
		if first, seen := seenWith[build.Revision]; seen && first != other {
			build.Revision += "+" + other
		} else if build.Counts.Tests > 0 {
			seenWith[build.Revision] = other
		}
	}
}

// isVouchedFor reports whether the source says that a build's revision is one of the code.
func isVouchedFor(s *history.Snapshot, id history.BuildID) bool {
	_, requested := s.Requests[id]
	return s.Builds[id].Position != 0 || s.Builds[id].AsRequested || requested
}

// repeat is a build, and the one before it with the same revision.
type repeat struct{ before, build history.BuildID }

// repeatsOf returns where a builder repeats a revision that nothing vouches for, if it does so in half of the builds
// for which nothing does.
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

// codeHistory is what the builders whose revisions follow the code tell of it.
type codeHistory struct {
	*history.Snapshot
	revisions map[string]bool
	// firstBuilt holds, for each branch and in order, when each revision was first built.
	firstBuilt map[string][]int64
	// sharesTests holds the builds that ran a test which these builders run too. Others may be of another project.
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
			if build.Revision == "" || build.Try || !follows && !isVouchedFor(s, id) {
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

// followsCode takes a builder's revisions on trust only where its source lists no commits to compare them with.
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
// Builds that no commit calls for are true rebuilds.
func (c *codeHistory) changedDuring(repeats []repeat) bool {
	changed := 0
	for _, r := range repeats {
		build := &c.Builds[r.build]
		anyBetween := func(times []int64) bool {
			next, _ := slices.BinarySearch(times, c.Builds[r.before].Start+1)
			return next < len(times) && times[next] <= build.Start
		}
		onListedBranch := cmp.Or(c.listedBranch[build.Source], build.Branch) == build.Branch
		if onListedBranch && anyBetween(c.CommitTimes[build.Source]) ||
			c.sharesTests.Test(uint(r.build)) && anyBetween(c.firstBuilt[build.Branch]) {
			changed++
		}
	}
	return changed >= max(minRepeats, (len(repeats)+1)/2)
}

// addsTests reports whether the number of tests keeps growing while the revision stands still.
func addsTests(s *history.Snapshot, repeats []repeat) bool {
	var rises, falls int
	for _, r := range repeats {
		before, build := &s.Builds[r.before], &s.Builds[r.build]
		switch {
		case before.Partial || build.Partial || before.Counts.Tests == 0 || build.Counts.Tests == 0:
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
