//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated[T Float]() []*Set[T] {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	single := assembly[float32]{
		[4]productRoutine[float32]{sumF32AVX2, sumWeightedF32AVX2, distanceF32AVX2, distanceWeightedF32AVX2},
		scaleAddF32AVX2, gramF32AVX2, mulAddF32AVX2,
	}
	double := assembly[float64]{
		[4]productRoutine[float64]{sumF64AVX2, sumWeightedF64AVX2, distanceF64AVX2, distanceWeightedF64AVX2},
		scaleAddF64AVX2, gramF64AVX2, mulAddF64AVX2,
	}
	sets := ofPrecision[T](single.set("avx2"), double.set("avx2"))
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return sets
	}
	single.gram, single.mulAdd = gramF32AVX512, mulAddF32AVX512
	double.gram, double.mulAdd = gramF64AVX512, mulAddF64AVX512
	return append(ofPrecision[T](single.set("avx512"), double.set("avx512")), sets...)
}
