package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage keeps the process under 300 MiB, and then under 1 GiB, for as long as its history allows. Go lets
// garbage grow as large as the live heap, which for a year's history is hundreds of megabytes. It leaves a user's
// settings alone.
func limitGarbage() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var limit int64
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(live)
		limit = max(limit, heapLimit(int64(live[0].Value.Uint64())))
		debug.SetMemoryLimit(limit)
	}
}

// heapLimit returns the lowest limit that leaves room for garbage. With too little room, Go would collect all the time.
func heapLimit(live int64) int64 {
	// The rest of the 300 MiB and of the 1 GiB is for the program's code and for SQLite, which Go does not count.
	for _, limit := range [...]int64{232 << 20, 960 << 20} {
		if live*6/5 <= limit {
			return limit
		}
	}
	return live * 3 / 2
}
