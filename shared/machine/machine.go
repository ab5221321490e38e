package machine

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Memory returns the least of the machine's memory, its container's limit and GOMEMLIMIT, in bytes.
func Memory() int64 { return min(installed(), debug.SetMemoryLimit(-1)) }

var installed = sync.OnceValue(func() int64 {
	least := uint64(1 << 62)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least)
})

// Size writes a count of bytes for people.
func Size(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", max(1, float64(bytes)/1e6))
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
