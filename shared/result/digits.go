package result

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

const (
	// roundedDigits is a little more than a float32 holds, and fits one 64-bit word.
	roundedDigits = 8
	// roundedRoom is the most that putRounded writes, counting the bytes that it overshoots.
	roundedRoom = 24

	asciiZeros = 0x3030303030303030
)

// appendRounded appends each value after a comma, to eight significant digits.
// strconv would take most of the time of a large job's writing.
func appendRounded(text []byte, values []float64) []byte {
	end := len(text)
	text = slices.Grow(text, len(values)*(1+roundedRoom))
	text = text[:cap(text)]
	for _, x := range values {
		text[end] = ','
		end += 1 + putRounded((*[roundedRoom]byte)(text[end+1:]), x)
	}
	return text[:end]
}

// putRounded writes x as the format %.8g does, except that it may round a near tie the other way.
func putRounded(out *[roundedRoom]byte, x float64) (length int) {
	size := math.Abs(x)
	if !(size >= 1e-30 && size < 1e7) {
		return len(strconv.AppendFloat(out[:0], x, 'g', roundedDigits, 64))
	}
	out[0] = '-'
	at := int(math.Float64bits(x) >> 63)
	digits, exponent := decimal(size)
	count := roundedDigits - bits.LeadingZeros64(digits)/8 // without the trailing zeros
	digits |= asciiZeros
	if exponent < 0 && exponent >= -4 {
		binary.LittleEndian.PutUint64(out[at:], asciiZeros^('0'^'.')<<8)
		at += 1 - exponent
		binary.LittleEndian.PutUint64(out[at:], digits)
		return at + count
	}
	whole := max(exponent, 0) + 1
	binary.LittleEndian.PutUint64(out[at:], digits)
	at += whole
	if count > whole {
		binary.LittleEndian.PutUint64(out[at:], digits>>(8*whole)<<8|'.')
		at += 1 + count - whole
	}
	if exponent < 0 {
		tens := uint32(-exponent) / 10
		binary.LittleEndian.PutUint32(out[at:], 'e'|'-'<<8|('0'+tens)<<16|('0'+uint32(-exponent)-10*tens)<<24)
		at += 4
	}
	return at
}

// powers[powersOne+e] is 10 to the e.
var powers = func() (table [128]float64) {
	for i := range table {
		table[i] = math.Pow10(i - powersOne)
	}
	return table
}()

const powersOne = 64

// decimal returns size as d.ddddddd × 10^exponent, a digit a byte, with the first in the lowest.
func decimal(size float64) (digits uint64, exponent int) {
	exponent = (int(math.Float64bits(size)>>52) - 1023) * 1233 >> 12 // 1233 / 2¹² is about log₁₀ 2
	// Add one if size reaches the next power. A branch here would often be mispredicted.
	exponent += int((math.Float64bits(powers[(powersOne+exponent+1)&127]) - 1 - math.Float64bits(size)) >> 63)
	n := uint64(int64(size*powers[(powersOne+roundedDigits-1-exponent)&127] + 0.5))
	if n >= 1e8 {
		n, exponent = 1e7, exponent+1
	}
	// Split into halves, quarters and eighths, dividing every lane with one multiplication.
	n = n/1e4 | n%1e4<<32
	high := n * 10486 >> 20 & 0x0000007f0000007f
	n = high | (n-100*high)<<16
	high = n * 103 >> 10 & 0x000f000f000f000f
	return high | (n-10*high)<<8, exponent
}
