package flake

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// commitOrder arranges builds by the code that they built. A line is the builds of one
// branch, and a lane is those of one builder on one line. The slices but builds are indexed by BuildID.
type commitOrder struct {
	// builds are ordered by line, then by commit, then by start; rank is the inverse.
	builds []history.BuildID
	rank   []int32
	line   []int32
	// moment dates a build's commit, in seconds. Builds share one only if they share a revision.
	moment []int64
	// previous and next are a build's neighbours in its lane.
	previous, next []history.BuildID
	// pace is the usual time from one commit to the next in a lane.
	pace float64
}

func newCommitOrder(s *history.Snapshot, c *calendar) *commitOrder {
	o := &commitOrder{builds: slices.Clone(c.builds), rank: make([]int32, len(s.Builds)), line: linesOf(s)}
	first := o.firstBuildsOfRevisions(s)
	o.dateCommits(s, first)
	slices.SortFunc(o.builds, func(a, b history.BuildID) int {
		switch {
		case first[a] == first[b]:
			return cmp.Compare(c.slots[a], c.slots[b])
		case o.line[a] != o.line[b] || o.moment[a] != o.moment[b]:
			return cmp.Or(cmp.Compare(o.line[a], o.line[b]), cmp.Compare(o.moment[a], o.moment[b]))
		}
		return cmp.Or(cmp.Compare(s.Builds[first[a]].Position, s.Builds[first[b]].Position), cmp.Compare(c.slots[first[a]], c.slots[first[b]]))
	})
	for rank, build := range o.builds {
		o.rank[build] = int32(rank)
		if rank == 0 {
			continue
		}
		if before := o.builds[rank-1]; first[before] == first[build] {
			o.moment[build] = o.moment[before]
		} else if o.line[before] == o.line[build] {
			o.moment[build] = max(o.moment[build], o.moment[before]+1)
		}
	}
	o.linkLanes(s)
	return o
}

// linesOf numbers each build's line. Each unlanded change is a line of its own, and a
// build that names no branch is on that of the builder's last build that did.
func linesOf(s *history.Snapshot) []int32 {
	type name struct {
		branch, change string
		try            bool
	}
	numbers, lines := map[name]int32{}, make([]int32, len(s.Builds))
	for _, builder := range s.Builders {
		last, line := name{}, int32(-1)
		branch := ""
		for id := builder.First; id < builder.End; id++ {
			build := &s.Builds[id]
			this := name{build.Branch, build.Change, true}
			if !build.Try {
				branch = cmp.Or(build.Branch, branch)
				this = name{branch: branch}
			}
			if line < 0 || this != last {
				last, line = this, numberOf(numbers, this)
			}
			lines[id] = line
		}
	}
	return lines
}

// numberOf numbers keys in the order in which they come.
func numberOf[K comparable](numbers map[K]int32, key K) int32 {
	number, ok := numbers[key]
	if !ok {
		number = int32(len(numbers))
		numbers[key] = number
	}
	return number
}

// firstBuildsOfRevisions gives, for each build, the first on its line to build its revision.
func (o *commitOrder) firstBuildsOfRevisions(s *history.Snapshot) []history.BuildID {
	type commit struct {
		line     int32
		revision string
	}
	seen, first := map[commit]history.BuildID{}, make([]history.BuildID, len(s.Builds))
	for _, id := range o.builds {
		key := commit{o.line[id], s.Builds[id].Revision}
		earliest, ok := seen[key]
		if !ok || key.revision == "" {
			earliest, seen[key] = id, id
		}
		first[id] = earliest
	}
	return first
}

// dateCommits dates a commit by its first build or, where positions are known and
// it is sooner, by the first build of any later commit.
func (o *commitOrder) dateCommits(s *history.Snapshot, first []history.BuildID) {
	o.moment = make([]int64, len(s.Builds))
	var placed []history.BuildID
	for _, id := range o.builds {
		o.moment[id] = s.Builds[id].Start
		if first[id] == id && s.Builds[id].Position != 0 {
			placed = append(placed, id)
		}
	}
	series := func(a, b history.BuildID) int {
		return cmp.Or(cmp.Compare(o.line[a], o.line[b]), cmp.Compare(s.Builds[a].Source, s.Builds[b].Source))
	}
	slices.SortFunc(placed, func(a, b history.BuildID) int {
		return cmp.Or(series(a, b), cmp.Compare(s.Builds[a].Position, s.Builds[b].Position), cmp.Compare(a, b))
	})
	for i := len(placed) - 2; i >= 0; i-- {
		if this, later := placed[i], placed[i+1]; series(this, later) == 0 {
			o.moment[this] = min(o.moment[this], o.moment[later])
		}
	}
	for id := range o.moment {
		o.moment[id] = o.moment[first[id]]
	}
}

func (o *commitOrder) linkLanes(s *history.Snapshot) {
	o.previous, o.next = noBuilds(len(s.Builds)), noBuilds(len(s.Builds))
	latest := noBuilds(len(s.Builders))
	var gaps []int64
	for _, build := range o.builds {
		builder := s.Builds[build].Builder
		if before := latest[builder]; before != NoBuild && o.line[before] == o.line[build] {
			o.previous[build], o.next[before] = before, build
			if gap := o.moment[build] - o.moment[before]; gap > 0 && !s.Builds[build].Try {
				gaps = append(gaps, gap)
			}
		}
		latest[builder] = build
	}
	o.pace = float64(max(1, median(gaps)))
}

func (o *commitOrder) compare(a, b history.BuildID) int { return cmp.Compare(o.rank[a], o.rank[b]) }

// later and earlier choose between two builds, of which either may be NoBuild.
func (o *commitOrder) later(a, b history.BuildID) history.BuildID {
	if a == NoBuild || b != NoBuild && o.rank[b] > o.rank[a] {
		return b
	}
	return a
}

func (o *commitOrder) earlier(a, b history.BuildID) history.BuildID {
	if a == NoBuild || b != NoBuild && o.rank[b] < o.rank[a] {
		return b
	}
	return a
}

// precedes reports whether a built older code than b. It holds if either is NoBuild.
func (o *commitOrder) precedes(a, b history.BuildID) bool {
	return a == NoBuild || b == NoBuild || o.moment[a] < o.moment[b]
}

// sameCommit reports whether two builds on one line built the same revision.
func (o *commitOrder) sameCommit(a, b history.BuildID) bool {
	return a != NoBuild && b != NoBuild && o.moment[a] == o.moment[b]
}

// follow goes along previous or next to the nearest build that is wanted.
func follow(links []history.BuildID, from history.BuildID, wanted func(uint) bool) history.BuildID {
	build := links[from]
	for build != NoBuild && !wanted(uint(build)) {
		build = links[build]
	}
	return build
}

func noBuilds(n int) []history.BuildID { return slices.Repeat([]history.BuildID{NoBuild}, n) }

// median sorts its argument. It is zero for no values.
func median[T cmp.Ordered](values []T) (middle T) {
	if len(values) == 0 {
		return middle
	}
	slices.Sort(values)
	return values[len(values)/2]
}
