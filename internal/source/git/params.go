package git

import "time"

const (
	// margin is how far before the oldest build commits are read. A build may test a commit that is some days old.
	margin = 7 * 24 * time.Hour
	// oldInARow is how many commits before the margin end a walk. One alone may come from a wrong clock.
	oldInARow = 5
	// maxCommits bounds one collection, and the next goes on from there. LLVM makes about 40,000 commits a year.
	maxCommits = 200_000
	// commitsInBatch are stored in one transaction.
	commitsInBatch = 1000
	// maxChangedFiles is as many files as the store keeps for a commit.
	maxChangedFiles = 100
	// maxTreeEntries and maxDepth bound the files and folders that are looked at in one tree. LLVM has about 165,000.
	maxTreeEntries, maxDepth = 2_000_000, 100
	// maxAlternates bounds the clones from which a clone borrows objects, since they may name each other.
	maxAlternates = 32
	// maxTagDepth bounds a chain of tags that point to tags.
	maxTagDepth = 10
	// maxSourceFile bounds a Go test file that is searched for its functions. Larger files are generated.
	maxSourceFile = 4 << 20
)
