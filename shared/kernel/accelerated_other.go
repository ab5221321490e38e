//go:build !(amd64 || arm64) || purego

package kernel

func accelerated[T Float]() []*Set[T] { return nil }
