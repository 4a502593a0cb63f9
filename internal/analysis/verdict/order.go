package verdict

import (
	"cmp"
	"slices"

	"flakeboard/internal/history"
)

// commitOrder sorts builds by the commit that they built. Every slice except builds is indexed by BuildID.
type commitOrder struct {
	// builds are ordered by branch, then by commit, then by start; rank is the inverse.
	builds []history.BuildID
	rank   []int32
	branch []int32
	// commitTime is in Unix seconds. Two builds on a branch have the same commitTime only if they had the same input.
	commitTime []int64
	// previous and next are a build's neighbours on its builder and branch.
	previous, next []history.BuildID
	// interval is the usual time between such neighbours.
	interval float64
}

func newCommitOrder(s *history.Snapshot, times *history.TimeOrder) *commitOrder {
	o := &commitOrder{builds: slices.Clone(times.Builds), rank: make([]int32, len(s.Builds)), branch: branchesOf(s)}
	first := o.firstBuildsOfRevisions(s)
	o.dateCommits(s, first)
	slices.SortFunc(o.builds, func(a, b history.BuildID) int {
		switch {
		case first[a] == first[b]:
			return cmp.Compare(times.Position[a], times.Position[b])
		case o.branch[a] != o.branch[b] || o.commitTime[a] != o.commitTime[b]:
			return cmp.Or(cmp.Compare(o.branch[a], o.branch[b]), cmp.Compare(o.commitTime[a], o.commitTime[b]))
		}
		a, b = first[a], first[b]
		return cmp.Or(
			cmp.Compare(s.Builds[a].Position, s.Builds[b].Position), cmp.Compare(times.Position[a], times.Position[b]))
	})
	for rank, build := range o.builds {
		o.rank[build] = int32(rank)
		if rank == 0 {
			continue
		}
		if before := o.builds[rank-1]; first[before] == first[build] {
			o.commitTime[build] = o.commitTime[before]
		} else if o.branch[before] == o.branch[build] {
			o.commitTime[build] = max(o.commitTime[build], o.commitTime[before]+1)
		}
	}
	o.linkNeighbours(s)
	return o
}

// branchesOf numbers each build's branch. Each unlanded change, such as a pull request, is a branch of its own.
// A build that names no branch is on the branch that its builder last named.
func branchesOf(s *history.Snapshot) []int32 {
	type name struct {
		branch, change string
		try            bool
	}
	numbers := map[name]int32{}
	branches := make([]int32, len(s.Builds))
	for _, builder := range s.Builders {
		last, number := name{}, int32(-1)
		branch := ""
		for id := builder.First; id < builder.End; id++ {
			build := &s.Builds[id]
			this := name{build.Branch, build.Change, true}
			if !build.Try {
				branch = cmp.Or(build.Branch, branch)
				this = name{branch: branch}
			}
			if number < 0 || this != last {
				last, number = this, numberOf(numbers, this)
			}
			branches[id] = number
		}
	}
	return branches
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

// firstBuildsOfRevisions returns, for each build, the first build with the same input.
//
// The revision is not the whole input: dependencies, images and machines change too. So when a builder builds the
// same revision twice in a row, as a nightly job does, the second build starts a new "commit" with its own time.
// The likelihood of a break in between then grows with the time between the two builds.
func (o *commitOrder) firstBuildsOfRevisions(s *history.Snapshot) []history.BuildID {
	type commit struct {
		branch   int32
		revision string
	}
	type line struct {
		branch  int32
		builder history.BuilderID
	}
	seen, latest := map[commit]history.BuildID{}, map[line]history.BuildID{}
	first := make([]history.BuildID, len(s.Builds))
	for _, id := range o.builds {
		key, on := commit{o.branch[id], s.Builds[id].Revision}, line{o.branch[id], s.Builds[id].Builder}
		earliest, ok := seen[key]
		previous, hasBuilt := latest[on]
		if !ok || key.revision == "" || hasBuilt && previous == earliest {
			earliest, seen[key] = id, id
		}
		first[id], latest[on] = earliest, earliest
	}
	return first
}

// dateCommits dates each commit by its first build. If commit positions are known and a later commit was built
// sooner, the commit takes that earlier date.
func (o *commitOrder) dateCommits(s *history.Snapshot, first []history.BuildID) {
	o.commitTime = make([]int64, len(s.Builds))
	var placed []history.BuildID
	for _, id := range o.builds {
		o.commitTime[id] = s.Builds[id].Start
		if first[id] == id && s.Builds[id].Position != 0 {
			placed = append(placed, id)
		}
	}
	series := func(a, b history.BuildID) int {
		return cmp.Or(cmp.Compare(o.branch[a], o.branch[b]), cmp.Compare(s.Builds[a].Source, s.Builds[b].Source))
	}
	slices.SortFunc(placed, func(a, b history.BuildID) int {
		return cmp.Or(series(a, b), cmp.Compare(s.Builds[a].Position, s.Builds[b].Position), cmp.Compare(a, b))
	})
	for i := len(placed) - 2; i >= 0; i-- {
		if this, later := placed[i], placed[i+1]; series(this, later) == 0 {
			o.commitTime[this] = min(o.commitTime[this], o.commitTime[later])
		}
	}
	for id := range o.commitTime {
		o.commitTime[id] = o.commitTime[first[id]]
	}
}

func (o *commitOrder) linkNeighbours(s *history.Snapshot) {
	o.previous, o.next = noBuilds(len(s.Builds)), noBuilds(len(s.Builds))
	latest := noBuilds(len(s.Builders))
	var gaps []int64
	for _, build := range o.builds {
		builder := s.Builds[build].Builder
		if before := latest[builder]; before != history.NoBuild && o.branch[before] == o.branch[build] {
			o.previous[build], o.next[before] = before, build
			if gap := o.commitTime[build] - o.commitTime[before]; gap > 0 && !s.Builds[build].Try {
				gaps = append(gaps, gap)
			}
		}
		latest[builder] = build
	}
	o.interval = float64(max(1, median(gaps)))
}

func (o *commitOrder) compare(a, b history.BuildID) int { return cmp.Compare(o.rank[a], o.rank[b]) }

// later and earlier choose between two builds, of which either may be history.NoBuild.
func (o *commitOrder) later(a, b history.BuildID) history.BuildID {
	if a == history.NoBuild || b != history.NoBuild && o.rank[b] > o.rank[a] {
		return b
	}
	return a
}

func (o *commitOrder) earlier(a, b history.BuildID) history.BuildID {
	if a == history.NoBuild || b != history.NoBuild && o.rank[b] < o.rank[a] {
		return b
	}
	return a
}

// precedes reports whether a built older code than b. It holds if either is history.NoBuild.
func (o *commitOrder) precedes(a, b history.BuildID) bool {
	return a == history.NoBuild || b == history.NoBuild || o.commitTime[a] < o.commitTime[b]
}

// follow walks the links, previous or next, to the nearest wanted build. It returns history.NoBuild if there is none.
func follow(links []history.BuildID, from history.BuildID, wanted func(uint) bool) history.BuildID {
	build := links[from]
	for build != history.NoBuild && !wanted(uint(build)) {
		build = links[build]
	}
	return build
}

func noBuilds(n int) []history.BuildID { return slices.Repeat([]history.BuildID{history.NoBuild}, n) }

// median sorts its argument. It is zero for no values.
func median[T cmp.Ordered](values []T) (middle T) {
	if len(values) == 0 {
		return middle
	}
	slices.Sort(values)
	return values[len(values)/2]
}
