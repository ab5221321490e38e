package remote

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/graphfuse/graphfuse/shared/lease"
)

func TestPlaceFollowsThreadsWithinMemory(t *testing.T) {
	workers := []lease.Worker{{ID: "a", Memory: 100, Threads: 1}, {ID: "b", Memory: 50, Threads: 3}}
	for _, c := range []struct {
		load load
		want []share
	}{
		{load{8, 8, 0}, []share{{"a", 2, 2}, {"b", 6, 6}}},
		{load{8, 80, 20}, []share{{"a", 5, 70}, {"b", 3, 50}}},
		{load{8, 80, 70}, []share{{"a", 8, 80}}},
		{load{1, 60, 99}, []share{{"a", 1, 60}}},
		{load{8, 120, 20}, nil},
	} {
		if got := c.load.place(workers); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.load, got, c.want)
		}
	}
}

func TestPlaceFindsRoomWheneverThereIsSome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		each, pieces := rapid.Int64Range(1, 20).Draw(t, "each"), rapid.IntRange(1, 12).Draw(t, "pieces")
		l := load{pieces, each * int64(pieces), rapid.Int64Range(0, 40).Draw(t, "mirror")}
		var workers []lease.Worker
		room, alone := int64(0), false
		for i, memory := range rapid.SliceOfN(rapid.Int64Range(1, 100), 0, 6).Draw(t, "memory") {
			workers = append(workers, lease.Worker{ID: strconv.Itoa(i), Memory: memory, Threads: rapid.IntRange(1, 8).Draw(t, "threads")})
			room, alone = room+max(0, memory-l.mirror)/each, alone || memory >= l.bytes
		}
		shares, placed := l.place(workers), 0
		for _, s := range shares {
			placed += s.pieces
			if w := workers[slices.IndexFunc(workers, func(w lease.Worker) bool { return w.ID == s.worker })]; s.bytes > w.Memory || s.pieces == 0 {
				t.Fatalf("%v does not suit %v", s, w)
			}
		}
		if fits := alone || room >= int64(pieces); fits != (placed == pieces) || !fits && shares != nil {
			t.Fatalf("placed %d of %d pieces, with room for %d", placed, pieces, room)
		}
	})
}
