package jenkins

import "time"

const (
	// pageSize is how many builds are listed at once. Jenkins loads each build from disk, so larger pages time out.
	pageSize = 100
	// pageOverlap builds are listed twice, so that none is missed if builds are deleted between two pages.
	pageOverlap = 5
	// maxFolderDepth ends the walk on a server that answers every address with a folder.
	maxFolderDepth = 20
	// maxPause is the longest wait that a proxy may ask for. Jenkins itself has no rate limit.
	maxPause = time.Minute
)
