package result

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// checkRounded wants strconv's text for x, or for a neighbour where x is nearly a tie.
func checkRounded(t *testing.T, x float64) {
	got := string(appendRounded(nil, []float64{x}))[1:]
	for _, near := range []float64{x, x * (1 + 1e-15), x * (1 - 1e-15)} {
		if got == strconv.FormatFloat(near, 'g', roundedDigits, 64) {
			return
		}
	}
	t.Fatalf("%v is written as %q", x, got)
}

func TestRounded(t *testing.T) {
	for exponent := -40; exponent <= 12; exponent++ {
		for _, lead := range []float64{1, 1 - 1e-16, 1 + 3e-16, 9.99999994, 9.99999996, 1.2, 1.0000001, 5.00000005, 1.024} {
			checkRounded(t, lead*math.Pow10(exponent))
			checkRounded(t, -lead*math.Pow10(exponent))
		}
	}
	for exponent := -110; exponent <= 30; exponent++ {
		checkRounded(t, math.Ldexp(1, exponent))
		checkRounded(t, math.Ldexp(1.9999999, exponent))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		checkRounded(t, random.NormFloat64()*math.Pow10(random.IntN(42)-33))
	}
}

func FuzzRounded(f *testing.F) {
	for _, x := range []float64{0, 1, -0.00012345678, 9999999.99, math.NaN(), math.Inf(-1), -math.MaxFloat64, 5e-324} {
		f.Add(math.Float64bits(x))
	}
	f.Fuzz(func(t *testing.T, bits uint64) { checkRounded(t, math.Float64frombits(bits)) })
}
