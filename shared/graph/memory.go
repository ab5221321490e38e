package graph

import "github.com/graphfuse/graphfuse/shared/raw"

const hugePage = 2 << 20

// Large is make for a slice that may be big. Huge pages make it several times
// cheaper to fill, and to read at random.
func Large[T raw.Number](n int) []T {
	s := make([]T, n)
	if n*raw.Size[T]() >= 2*hugePage {
		adviseHuge(raw.Bytes(s))
	}
	return s
}

// roomFor returns s with capacity for n more. It doubles, where append would copy a long slice five times as often.
func roomFor[T raw.Number](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	grown := Large[T](max(2*cap(s), len(s)+n, 16))
	return grown[:copy(grown, s)]
}
