package cell

import (
	"math"
	"strconv"
	"testing"
	"time"
)

func TestNumbers(t *testing.T) {
	type reading struct {
		x    float64
		clue Clue
	}
	for text, want := range map[string]reading{
		"12": {12, 0}, "-0.125": {-0.125, Point}, ".5": {0.5, Point}, "+3": {3, 0}, "3.": {3, Point}, "1e3": {1000, 0}, "1.5E-3": {0.0015, Point},
		"1,5": {1.5, Comma}, "1,5E+03": {1500, Comma}, "0,125": {0.125, Comma}, "1234,567": {1234.567, Comma}, "0,12345678901234567890": {0.12345678901234567890, Comma},
		"1.234": {1.234, MaybePoint}, "-1,234": {-1234, MaybeComma}, "$1,234": {1234, MaybeComma}, "+1,234": {1234, MaybeComma},
		"1,234.5": {1234.5, Point}, "1,234,567": {1234567, Point}, "1.234,5": {1234.5, Comma}, "1.234.567": {1234567, Comma},
		"1 234,5": {1234.5, Comma}, "1\u202f234": {1234, 0}, "1'234.5": {1234.5, Point},
		"−2": {-2, 0}, "-$2.5": {-2.5, Point}, "2,5 €": {2.5, Comma}, "50%": {0.5, 0}, "12,5 %": {0.125, Comma},
	} {
		if x, clue, ok := Number([]byte(text), Habits{}); !ok || (reading{x, clue}) != want {
			t.Errorf("%q is %v with clue %d (%v), want %v", text, x, clue, ok, want)
		}
	}
	for _, text := range []string{"", "-", ".", ",", "%", "$", "NaN", "inf", "-inf", "1e999", "0x10", "1_000", "1.1.1", "1,2,3", "12 34", "10.100.100.1", "2024-01-31", "--1", "5%%", "1,", "about 3", "1,234,5"} {
		if x, _, ok := Number([]byte(text), Habits{}); ok {
			t.Errorf("%q is read as %v", text, x)
		}
	}
}

func TestTimes(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-01-31T00:00:00Z": {"2024-01-31", "2024/1/31", "20240131", "31.01.2024", "1/31/24", "31 Jan 2024", "31-JAN-24", "January 31st, 2024", "1706659200", "1706659200000000000", "1/31/2024 12:00 AM"},
		"2024-01-31T17:05:00Z": {"2024-01-31 17:05", "2024-01-31T18:05:00.000+01:00", "20240131T170500Z", "Wed, 31 Jan 2024 09:05:00 -0800 (PST)", "Wed Jan 31 12:05:00 EST 2024", "31/01/2024 5:05 pm", "1706720700000"},
		"2024-01-01T00:00:00Z": {"2024", "2024-01", "Jan 2024", "01/2024"},
	} {
		for _, text := range texts {
			if at, _, ok := Time([]byte(text), Habits{}); !ok || time.Unix(int64(at.Start), 0).UTC().Format(time.RFC3339) != want {
				t.Errorf("%q is %v (%v), want %s", text, time.Unix(int64(at.Start), 0).UTC(), ok, want)
			}
		}
	}
	for _, text := range []string{"", "45322", "2024-02-30", "2024-13-01", "2024-00-00", "13/13/2024", "24-01-31", "1.1.1", "10:30", "2024-01-31 25:00", "2024-01-31 10:00 XYZ", "May", "May 5"} {
		if at, _, ok := Time([]byte(text), Habits{}); ok {
			t.Errorf("%q is read as %v", text, at)
		}
	}
}

// FuzzCell holds Number to strconv, and Time to the standard library's reading of RFC 3339.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"-12.5e3", "1.234,5 €", "2024-01-31T10:00:00.5+01:00", "Jan 31, 2024 5:05 pm"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, _, ok := Number([]byte(text), Habits{})
		if want, err := strconv.ParseFloat(text, 64); ok && (math.IsNaN(x) || math.IsInf(x, 0) || err == nil && x != want) {
			t.Errorf("%q is %v, want %v", text, x, want)
		}
		at, _, ok := Time([]byte(text), Habits{})
		if want, err := time.Parse(time.RFC3339, text); ok && err == nil && math.Abs(at.Start-float64(want.Unix())-0.5) > 0.5 {
			t.Errorf("%q is %v, want %v", text, at.Start, want.Unix())
		}
	})
}
