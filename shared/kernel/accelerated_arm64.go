//go:build !purego

package kernel

// Every arm64 processor has NEON.
func accelerated[T Float]() []*Set[T] {
	return ofPrecision[T](assembly[float32]{[4]productRoutine[float32]{sumNEON, sumNEON, distanceNEON, distanceNEON}, scaleAddNEON, gramNEON, mulAddNEON}.set("neon"))
}

//go:noescape
func sumNEON(dst, src, own, diagonal, factors, weights *float32, offsets *int64, columns, ahead *int32, rows, keep int, alpha float32)

//go:noescape
func distanceNEON(dst, src, own, diagonal, factors, weights *float32, offsets *int64, columns, ahead *int32, rows, keep int, alpha float32)

//go:noescape
func scaleAddNEON(dst, src, factors *float32, rows, keep int, alpha float32)

//go:noescape
func gramNEON(tile *[64]float32, a, b, ahead *float32, rows int)

//go:noescape
func mulAddNEON(dst, src, ahead *float32, tile *[64]float32, rows int)
