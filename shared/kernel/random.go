package kernel

import (
	"math"
	"sync"
)

// levels is the distinct values that a random number takes: 16 bits' worth.
const levels = 1 << 16

// normalQuantiles holds the standard normal's quantile at the middle of each level.
var normalQuantiles = sync.OnceValue(func() *[levels]float32 {
	var table [levels]float32
	for k := range levels / 2 {
		table[k] = float32(math.Sqrt2 * math.Erfinv((2*float64(k)+1)/levels-1))
		table[levels-1-k] = -table[k]
	}
	return &table
})

// Random fills row i of a panel with numbers that depend only on keys[i] and
// stream, at either precision: uniform between 0 and 1, or standard normal.
func Random[T Float](dst []T, keys []uint64, stream uint64, normal bool) {
	var table *[levels]float32
	if normal {
		table = normalQuantiles()
	}
	salts := [2]uint64{Mix(2 * stream), Mix(2*stream + 1)}
	for i, key := range keys {
		for half, salt := range salts {
			bits, out := Mix(key+salt), (*[4]T)(dst[i*Width+half*4:])
			a, b, c, d := uint16(bits), uint16(bits>>16), uint16(bits>>32), uint16(bits>>48)
			if normal {
				out[0], out[1], out[2], out[3] = T(table[a]), T(table[b]), T(table[c]), T(table[d])
			} else {
				out[0], out[1], out[2], out[3] = uniform[T](a), uniform[T](b), uniform[T](c), uniform[T](d)
			}
		}
	}
}

func uniform[T Float](level uint16) T { return (T(level) + 0.5) * (1.0 / levels) }

// Mix scrambles 64 bits, as one step of SplitMix64 does.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
