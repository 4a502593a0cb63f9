package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage keeps the process under 1 GiB for as long as its history allows. Go lets garbage
// grow as large as the live heap, which for a year's history is hundreds of megabytes. A fixed
// limit would crawl on a still larger one, so this one rises with it. It leaves a user's settings alone.
func limitGarbage() {
	const leastLimit = 880 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(live)
		debug.SetMemoryLimit(max(leastLimit, int64(live[0].Value.Uint64())*3/2))
	}
}
