package restapi

import "time"

const (
	// PerPage is the largest page that GitLab and Buildkite give.
	PerPage = 100
	// maxRequests decides when a server counts as down: after twice as many requests fail in a row.
	maxRequests = 4
	// maxRedirects allows for a renamed project, a CDN and its storage.
	maxRedirects = 5
	// maxWait is enough for limits by the minute. At a limit by the hour, the collection stops.
	maxWait = 5 * time.Minute
	// maxWaits is how often one request waits, while other programs use up the same limit.
	maxWaits = 10
)
