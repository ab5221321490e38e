package cell

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unsafe"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Number reads a finite number. It takes a decimal comma, marks between
// thousands, a currency sign, and a percent sign, which divides by 100.
func Number(text []byte, h Habits) (x float64, clue Clue, ok bool) {
	digits := text
	if len(text) > 1 && text[0] == '-' {
		digits = text[1:]
	}
	var mantissa uint64
	mark := -1
	for i, c := range digits {
		switch {
		case c-'0' <= 9:
			mantissa = mantissa*10 + uint64(c-'0')
		case mark < 0 && (c == '.' || c == ','):
			mark = i
		default:
			return unusualNumber(text, h)
		}
	}
	if len(digits) == 0 || len(digits) > 19 || mantissa >= 1<<53 || mark == len(digits)-1 {
		return unusualNumber(text, h)
	}
	x = float64(int64(mantissa))
	if mark >= 0 {
		decimals, comma := len(digits)-1-mark, digits[mark] == ','
		if clue = Point; comma {
			clue = Comma
		}
		doubtful := decimals == 3 && uint(mark-1) < 3 && digits[0] != '0'
		if doubtful {
			clue *= MaybePoint / Point
		}
		if !doubtful || comma == h.DecimalComma {
			x /= powersOfTen[decimals] // both are exact, so this rounds correctly
		}
	}
	if len(digits) < len(text) {
		x = -x
	}
	return x, clue, true
}

func unusualNumber(text []byte, h Habits) (float64, Clue, bool) {
	if len(text) == 0 || len(text) > 400 || text[0] < 0x80 && unicode.IsLetter(rune(text[0])) {
		return 0, 0, false
	}
	if x, clue, ok := programmersNumber(text); ok {
		return x, clue, true
	}
	bare, percent := bytes.CutSuffix(text, []byte("%"))
	plain, clue, ok := withoutMarks(bare)
	if !ok {
		return 0, 0, false
	}
	x, _, ok := programmersNumber(plain)
	if clue == 0 && len(plain) < len(bare) || percent { // what is left may be in doubt
		var inner Clue
		if x, inner, ok = Number(plain, h); clue == 0 {
			clue = inner
		}
	} else if !ok && bytes.Count(plain, []byte(",")) == 1 {
		x, _, ok = programmersNumber(bytes.Replace(plain, []byte(","), []byte("."), 1))
		clue = Comma
	}
	if !ok {
		return 0, 0, false
	}
	if percent {
		x /= 100
	}
	return x, clue, true
}

// programmersNumber reads a decimal number with a point and an exponent, as any language prints one.
func programmersNumber(text []byte) (float64, Clue, bool) {
	var clue Clue
	for _, c := range text {
		if c == '.' {
			clue = Point
		} else if c-'0' > 9 && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, 0, false
		}
	}
	x, err := strconv.ParseFloat(unsafe.String(unsafe.SliceData(text), len(text)), 64)
	return x, clue, err == nil && !math.IsInf(x, 0)
}

// withoutMarks removes a currency sign and the marks between thousands. If
// those marks show which the decimal mark is, it returns that as a point.
func withoutMarks(text []byte) (plain []byte, clue Clue, ok bool) {
	decoration := func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }
	rest, negative := strings.CutPrefix(strings.Replace(strings.TrimFunc(string(text), decoration), "−", "-", 1), "-")
	rest = strings.TrimLeftFunc(rest, decoration)
	if negative {
		plain = append(plain, '-')
	}
	first := strings.IndexFunc(rest, func(r rune) bool { return r < '0' || r > '9' })
	if first < 1 || first > 3 || rest[0] == '0' {
		return append(plain, rest...), 0, true
	}
	mark := string([]rune(rest[first:])[0])
	groups := strings.Split(rest, mark)
	last := groups[len(groups)-1]
	punctuation := mark == "." || mark == ","
	if !strings.Contains(".,'’ \u00a0\u202f", mark) || punctuation && len(groups) == 2 && !strings.ContainsAny(last, ".,") {
		return append(plain, rest...), 0, true
	}
	whole, fraction, _ := strings.Cut(strings.Replace(last, ",", ".", 1), ".")
	groups[len(groups)-1] = whole
	for _, group := range groups[1:] {
		if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
			return nil, 0, false
		}
	}
	if mark == "." || strings.Contains(last, ",") {
		clue = Comma
	} else if mark == "," || fraction != "" {
		clue = Point
	}
	return append(plain, strings.Join(groups, "")+"."+fraction+"0"...), clue, true
}

// Blank reports whether text is one of the ways in which programs write a missing value of any type.
func Blank(text []byte) bool {
	switch string(text) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", `\N`:
		return true
	}
	return false
}

// Missing reports whether text stands for a missing number.
func Missing(text []byte) bool {
	switch string(text) {
	case ".", "-", "–", "—", "--", "..", "?", "None", "na", "n.a.", "NAN":
		return true
	}
	return Blank(text)
}

// Whole reads up to 18 digits.
func Whole(text []byte) (n int64, ok bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return n, len(text) > 0 && len(text) <= 18
}
