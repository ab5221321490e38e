package kernel

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/graphfuse/graphfuse/shared/raw"
)

const hugePage = 2 << 20

var allocations atomic.Int64

// Allocate returns count zeros, and a function that frees them. Large slices
// are mapped on huge pages, which spare random reads a walk of the page tables.
func Allocate[T raw.Number](count int) (numbers []T, free func()) {
	size := count * raw.Size[T]()
	if size < hugePage/2 {
		return make([]T, count), func() {}
	}
	// Staggered starts keep the same row of different panels out of one cache set.
	stagger := int(allocations.Add(1)%16) * (4096 + 256)
	mapped, err := unix.Mmap(-1, 0, stagger+size+2*hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		panic("kernel: out of memory: " + err.Error())
	}
	aligned := mapped[-uintptr(unsafe.Pointer(&mapped[0]))%hugePage:]
	// The last, partly used page stays small unless it is mostly used.
	_ = unix.Madvise(aligned[:(stagger+size+hugePage/2)/hugePage*hugePage], unix.MADV_HUGEPAGE) // only advice
	return unsafe.Slice((*T)(unsafe.Pointer(&aligned[stagger])), count), func() { _ = unix.Munmap(mapped) }
}
