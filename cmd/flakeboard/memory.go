package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage keeps the garbage of a large heap to about a third of it. Go lets
// garbage grow as large as the live heap, which for a year's history is hundreds
// of megabytes; a fixed memory limit would instead crawl on a still larger one.
// It leaves a user's GOGC alone.
func limitGarbage() {
	const largeHeap, percent = 200 << 20, 35
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(250 * time.Millisecond) {
		if metrics.Read(live); live[0].Value.Uint64() > largeHeap {
			debug.SetGCPercent(percent)
			return
		}
	}
}
