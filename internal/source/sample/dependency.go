package sample

// No commit lands during a release freeze, so the builders build one revision again and again. Within the freeze, a
// library in the Linux image is upgraded, and later pinned to its old version. These are days before now.
const (
	freezeDays, thawDays     = 47, 45.5
	upgradedDays, pinnedDays = 46.6, 45.8
)

// freezeCommits delays the commits of the freeze. They land one second apart as the freeze ends.
func (f *Farm) freezeCommits() {
	first, end := max(f.firstCommitFrom(daysAgo(freezeDays)), 1), f.firstCommitFrom(daysAgo(thawDays))
	for commit := first; commit < end; commit++ {
		f.commits[commit] = daysAgo(thawDays) - int64(end-commit)
	}
}

// dependencyBreak depends on when a build starts, and not on its commit.
func dependencyBreak() *fault {
	return &fault{
		cause: Regression, tests: []uint{firstDependentTest, secondDependentTest}, where: onOS(linux),
		only:   func(b *build) bool { return daysAgo(upgradedDays) <= b.start && b.start < daysAgo(pinnedDays) },
		phases: []phase{{rate: 1}},
		mode:   prints("cannot load libsqueeze.so.2: undefined symbol squeeze_stream_init"),
	}
}
