package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// garbageBytes is the garbage that makes a collection worth its while.
	garbageBytes = 48 << 20
	// leastGCPercent bounds the work of collecting a large heap.
	leastGCPercent = 10
)

// collectEarly keeps a large heap from doubling between collections, unless
// GOGC says otherwise. Every message from NATS becomes garbage, while what is
// live is arrays of numbers, which cost the collector next to nothing.
func collectEarly() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(100, max(leastGCPercent, 100*garbageBytes/max(1, live[0].Value.Uint64())))))
	runtime.AddCleanup(new(*byte), func(struct{}) { collectEarly() }, struct{}{}) // again after the next collection
}
