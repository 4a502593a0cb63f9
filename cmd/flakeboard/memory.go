package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage keeps the process under 300 MiB, and then under 1 GiB, for as long as its history allows. Go lets
// garbage grow as large as the live heap, which for a year's history is hundreds of megabytes. A fixed limit would
// crawl on a still larger history, so the limit rises with the live heap. It leaves a user's settings alone.
func limitGarbage() {
	// The rest of the 300 MiB and of the 1 GiB is for the program's code and for SQLite, which Go does not count.
	const smallLimit, largeLimit = 232 << 20, 880 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	limit := int64(smallLimit)
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(live)
		if needed := int64(live[0].Value.Uint64()) * 3 / 2; needed > smallLimit || limit > smallLimit {
			limit = max(largeLimit, needed)
		}
		debug.SetMemoryLimit(limit)
	}
}
