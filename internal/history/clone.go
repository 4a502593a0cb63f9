package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Clone is what a git source knows of a repository, apart from its commits.
type Clone struct {
	// URL is the repository's web page, or empty. Ref is the branch that was checked out, or else the commit.
	URL, Ref string
	// Tree is the hash of the tree that Files lists.
	Tree string
	// Files has one path a line. After the path of a Go test file come its test functions, each after a tab.
	Files string
	// Tags maps a version's tag to its commit.
	Tags map[string]string
}

// GitCommit is a commit that was read from a clone. Its Position is set by NewCommitGraph.
type GitCommit struct {
	Commit
	// Parents are full hashes. A parent may be unknown, as in a shallow clone.
	Parents []string
}

// CommitGraph holds the commits of all git sources. It is safe for concurrent use.
type CommitGraph struct {
	// commits are ordered by position, so each comes after its parents.
	commits []GitCommit
	index   map[string]int
	hashes  []string
	tags    map[string]string
}

// NewCommitGraph takes over the slice. A commit's position is its time, raised to come after its parents: git's
// "corrected commit date". So wrong clocks do no harm, and commits on both sides of a gap or a rewrite are in order too.
func NewCommitGraph(commits []GitCommit, tags map[string]string) *CommitGraph {
	g := &CommitGraph{commits: commits, index: make(map[string]int, len(commits)), tags: tags}
	for i := range commits {
		g.index[commits[i].Revision] = i
		g.hashes = append(g.hashes, commits[i].Revision)
	}
	for i := range commits {
		g.place(&commits[i])
	}
	slices.SortFunc(commits, func(a, b GitCommit) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Revision, b.Revision))
	})
	for i := range commits {
		g.index[commits[i].Revision] = i
	}
	slices.Sort(g.hashes)
	return g
}

func (g *CommitGraph) place(c *GitCommit) int64 {
	if c.Position == 0 {
		c.Position = max(1, c.Time.Unix())
		for _, parent := range c.Parents {
			if i, ok := g.index[parent]; ok {
				c.Position = max(c.Position, g.place(&g.commits[i])+1)
			}
		}
	}
	return c.Position
}

var gitHash = regexp.MustCompile(`^(?:.+-\d+-g)?([0-9a-fA-F]{7,64})$`)

// HashIn returns the hash that a revision spells out, or "". It may be short, or end a name from `git describe`.
func HashIn(revision string) string {
	if found := gitHash.FindStringSubmatch(revision); found != nil {
		return found[1]
	}
	return ""
}

// find takes a hash, a name from `git describe` or a tag. A short hash that fits two commits names neither.
func (g *CommitGraph) find(revision string) (int, bool) {
	if i, ok := g.index[cmp.Or(g.tags[revision], revision)]; ok {
		return i, true
	}
	start := strings.ToLower(HashIn(revision))
	i, _ := slices.BinarySearch(g.hashes, start)
	fits := func(i int) bool { return i < len(g.hashes) && strings.HasPrefix(g.hashes[i], start) }
	if start == "" || !fits(i) || fits(i+1) {
		return 0, false
	}
	return g.index[g.hashes[i]], true
}

// Position returns a revision's place in commit order, or zero if the revision is unknown.
func (g *CommitGraph) Position(revision string) int64 {
	if i, ok := g.find(revision); ok {
		return g.commits[i].Position
	}
	return 0
}

// Between returns the commits of `git log from..to`, newest first. whole is false if some of them are unknown.
func (g *CommitGraph) Between(from, to string) (commits []Commit, whole bool) {
	first, hasFirst := g.find(from)
	last, hasLast := g.find(to)
	if !hasFirst || !hasLast {
		return nil, false
	}
	// wanted holds the commits that only `to` has been seen to reach, and excluded those that `from` reaches.
	wanted, excluded := map[string]bool{g.commits[last].Revision: true}, map[string]bool{g.commits[first].Revision: true}
	delete(wanted, g.commits[first].Revision)
	for i := max(first, last); i >= 0 && len(wanted) > 0; i-- {
		c := &g.commits[i]
		isWanted := wanted[c.Revision]
		if isWanted {
			commits = append(commits, c.Commit)
			delete(wanted, c.Revision)
		}
		for _, parent := range c.Parents {
			if excluded[c.Revision] {
				excluded[parent] = true
				delete(wanted, parent)
			} else if isWanted && !excluded[parent] {
				wanted[parent] = true
			}
		}
	}
	return commits, len(wanted) == 0
}

// IsEmpty reports whether no commit was read from a clone.
func (g *CommitGraph) IsEmpty() bool { return len(g.commits) == 0 }
