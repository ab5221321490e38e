package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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
	if x, clue, ok := programmersNumber(text); ok && text[0] != '+' {
		return x, clue, true
	}
	bare, divisor := undecorated(string(text))
	if bare == "" || bare[0]-'0' > 9 && bare[0] != '.' && bare[0] != ',' || strings.ContainsAny(bare[len(bare)-1:], ",%") {
		return 0, 0, false
	}
	if len(bare) < len(text) {
		x, clue, ok := Number([]byte(bare), h)
		return x / divisor, clue, ok
	}
	if plain, clue, ok := ungrouped(bare); ok {
		x, _, ok := programmersNumber([]byte(plain))
		return x, clue, ok
	}
	x, _, ok := programmersNumber([]byte(strings.Replace(bare, ",", ".", 1)))
	if !ok {
		return 0, 0, false
	}
	return x, Comma, true
}

// undecorated removes a sign, a currency sign and a percent sign, and returns what to divide by in their place.
func undecorated(text string) (bare string, divisor float64) {
	currency := func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }
	bare, divisor = strings.TrimFunc(text, currency), 1
	if rest, ok := strings.CutSuffix(bare, "%"); ok {
		bare, divisor = rest, 100
	}
	if sign, size := utf8.DecodeRuneInString(bare); sign == '-' || sign == '−' {
		bare, divisor = bare[size:], -divisor
	} else if sign == '+' {
		bare = bare[size:]
	}
	return strings.TrimFunc(bare, currency), divisor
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

// ungrouped removes the marks between thousands, and makes the decimal mark a point.
func ungrouped(text string) (plain string, clue Clue, ok bool) {
	const digits = "0123456789"
	rest := strings.TrimLeft(text, digits)
	mark, size := utf8.DecodeRuneInString(rest)
	plain = text[:len(text)-len(rest)]
	if plain == "" || len(plain) > 3 || plain[0] == '0' || !strings.ContainsRune(".,'’ \u00a0\u202f", mark) {
		return "", 0, false
	}
	for strings.HasPrefix(rest, string(mark)) {
		group := rest[size:]
		if rest = strings.TrimLeft(group, digits); len(group)-len(rest) != 3 {
			return "", 0, false
		}
		plain += group[:3]
	}
	switch {
	case rest != "" && (rest[0] != '.' && rest[0] != ',' || strings.Trim(rest[1:], digits) != ""):
		return "", 0, false
	case mark == '.' || strings.HasPrefix(rest, ","):
		clue = Comma
	case mark == ',' || rest != "":
		clue = Point
	}
	return plain + strings.Replace(rest, ",", ".", 1), clue, true
}

// Broken reports whether text is what a failed calculation leaves in place of a number.
func Broken(text []byte) bool {
	switch string(text) {
	case "inf", "-inf", "Inf", "-Inf", "+Inf", "Infinity", "-Infinity", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?":
		return true
	}
	return false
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
