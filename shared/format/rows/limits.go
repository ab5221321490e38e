package rows

// The limits on any table.
const (
	MaxLine    = 16 << 20 // bytes in a row
	MaxColumns = 100_000
)

// CheckClaim refuses a count of vertices that a file of this size, or −1 for
// unknown, only claims: each vertex costs memory even if no edge names it.
func CheckClaim(file string, count, size int64) error {
	most := int64(100_000_000)
	if size >= 0 {
		most = min(1<<20+64*size, 1<<30)
	}
	if count < 0 || count > most {
		return Errorf(file, "it claims %d rows or vertices, and the limit for a file of its size is %d", count, most)
	}
	return nil
}

// CheckExpansion refuses content that is far larger than the bytes that hold it.
func CheckExpansion(file string, content, stored int64) error {
	const free, ratio = 128 << 20, 200
	if content < 0 || content > free+ratio*stored {
		return Errorf(file, "it expands past the limit of %d MiB and %d times its size: give it uncompressed", free>>20, ratio)
	}
	return nil
}
