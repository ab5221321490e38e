package remote

import (
	"cmp"
	"slices"

	"github.com/graphfuse/graphfuse/shared/lease"
)

// load is equal pieces of work that need room.
type load struct {
	pieces int
	bytes  int64 // of all the pieces
	mirror int64 // more on each worker, unless one has them all
}

// share is the pieces that one worker takes, and their memory.
type share struct {
	worker string
	pieces int
	bytes  int64
}

func largestFirst(a, b lease.Worker) int {
	return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(b.Threads, a.Threads), cmp.Compare(a.ID, b.ID))
}

// place deals the pieces, or returns nil if they do not fit.
func (l load) place(workers []lease.Worker) []share {
	workers = slices.SortedFunc(slices.Values(workers), largestFirst)
	if shares := l.spread(workers[:min(len(workers), l.pieces)]); len(shares) > 1 {
		return shares
	}
	if len(workers) > 0 && l.bytes <= workers[0].Memory {
		return []share{{workers[0].ID, l.pieces, l.bytes}}
	}
	return nil
}

// spread gives each piece to the worker with room that has the fewest per thread.
func (l load) spread(workers []lease.Worker) []share {
	shares := make([]share, len(workers))
	each := (l.bytes + int64(l.pieces) - 1) / int64(l.pieces)
	for i, w := range workers {
		shares[i] = share{worker: w.ID, bytes: l.mirror}
	}
	for range l.pieces {
		best := -1
		for i, w := range workers {
			if shares[i].bytes+each <= w.Memory && (best < 0 || shares[i].pieces*workers[best].Threads < shares[best].pieces*w.Threads) {
				best = i
			}
		}
		if best < 0 {
			return nil
		}
		shares[best].pieces++
		shares[best].bytes += each
	}
	return slices.DeleteFunc(shares, func(s share) bool { return s.pieces == 0 })
}
