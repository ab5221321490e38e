//go:build !amd64 || purego

package kernel

func accelerated[T Float]() []*Set[T] { return nil }
