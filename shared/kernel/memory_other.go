//go:build !linux

package kernel

import "github.com/graphfuse/graphfuse/shared/raw"

// Allocate returns count zeros, and a function that frees them.
func Allocate[T raw.Number](count int) (numbers []T, free func()) {
	return make([]T, count), func() {}
}
