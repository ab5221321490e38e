package cell

import (
	"math"
	"strings"
	"time"
	"unsafe"
)

// Instant is a time in Unix seconds, with the precision of its spelling.
type Instant struct {
	Start float64
	// End is the start of the next day, month or year for a bare date, and Start otherwise.
	End float64
}

// Time reads a date with an optional clock time and zone, which is UTC if left
// out. A bare number is a year, a yyyymmdd date, or Unix time in seconds or in
// thousandths, millionths or billionths of one.
func Time(text []byte, h Habits) (Instant, Clue, bool) {
	if len(text) < 10 || text[4] != '-' {
		if x, _, ok := Number(text, Habits{}); ok {
			t, ok := numericTime(x)
			return t, 0, ok
		}
	}
	return Date(text, h)
}

func numericTime(x float64) (Instant, bool) {
	n, size := int(x), math.Abs(x)
	switch {
	case x == float64(n) && n >= 1000 && n <= 9999:
		return calendar(n, 0, 0)
	case x == float64(n) && n >= 1e7 && n < 3e7 && n%100 > 0 && n/100%100 > 0:
		return calendar(n/10000, n/100%100, n%100)
	case x != 0 && size < 1e8 || size >= 1e20: // an offset, or a spreadsheet's count of days
		return Instant{}, false
	}
	for math.Abs(x) >= 1e11 {
		x /= 1000
	}
	return Instant{x, x}, true
}

// calendar returns a day, or with zeros a whole month or year.
func calendar(year, month, day int) (Instant, bool) {
	start := time.Date(year, time.Month(max(month, 1)), max(day, 1), 0, 0, 0, 0, time.UTC)
	t := Instant{float64(start.Unix()), float64(start.Unix() + 24*3600)}
	if month == 0 {
		t.End = float64(start.AddDate(1, 0, 0).Unix())
	} else if day == 0 {
		t.End = float64(start.AddDate(0, 1, 0).Unix())
	}
	return t, year >= 1 && year <= 9999 && month <= 12 && day <= 31 && (day <= 28 || start.Day() == day)
}

// Date is [Time] for anything but a bare number.
func Date(text []byte, h Habits) (Instant, Clue, bool) {
	p := dateParser{rest: unsafe.String(unsafe.SliceData(text), len(text))}
	if len(text) > 80 || !p.read() {
		return Instant{}, 0, false
	}
	t, clue, ok := p.date(h)
	if !ok {
		return Instant{}, 0, false
	}
	if p.timed {
		t.Start += p.clock - p.zone
		t.End = t.Start
	}
	return t, clue, true
}

// dateParser splits a date into its numbers, a month's name, a clock time and a zone.
type dateParser struct {
	rest           string
	fields, digits [3]int
	count          int // of fields
	month          int // if named
	dashed, timed  bool
	clock, zone    float64 // seconds
}

func (p *dateParser) read() bool {
	for ok := true; p.rest != ""; {
		switch c := p.rest[0]; {
		case c-'0' <= 9:
			ok = p.field()
		case p.timed && (c == '+' || c == '-'):
			ok = p.offset()
		case c|0x20-'a' < 26:
			ok = p.word()
		case c == '(' && p.timed && strings.HasSuffix(p.rest, ")"): // a mail header's zone, once more by name
			p.rest = ""
		case strings.HasPrefix(p.rest, "\u202f"):
			p.rest = p.rest[len("\u202f"):]
		default:
			p.dashed = p.dashed || c == '-'
			p.rest, ok = p.rest[1:], c == '-' || c == ' ' || c == '/' || c == '.' || c == ','
		}
		if !ok {
			return false
		}
	}
	return true
}

func (p *dateParser) number() (n, digits int) {
	for digits < min(len(p.rest), 18) && p.rest[digits]-'0' <= 9 {
		n = n*10 + int(p.rest[digits]-'0')
		digits++
	}
	p.rest = p.rest[digits:]
	return n, digits
}

func (p *dateParser) skip(c byte) bool {
	found := p.rest != "" && p.rest[0] == c
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *dateParser) field() bool {
	n, digits := p.number()
	switch {
	case !p.timed && p.skip(':'):
		return p.clockFrom(n)
	case !p.timed && p.count == 3 && digits == 6: // hhmmss
		p.clock, p.timed = float64(n/10000*3600+n/100%100*60+n%100), true
		return n < 240000
	case p.count == 0 && digits == 8:
		p.fields, p.digits, p.count = [3]int{n / 10000, n / 100 % 100, n % 100}, [3]int{4, 2, 2}, 3
	case p.count == 3 || digits == 3 || digits > 4:
		return false
	default:
		p.fields[p.count], p.digits[p.count] = n, digits
		p.count++
	}
	return true
}

func (p *dateParser) clockFrom(hour int) bool {
	minute, digits := p.number()
	second := 0
	if p.skip(':') {
		second, _ = p.number()
		if p.skip('.') || p.skip(',') {
			fraction, places := p.number()
			p.clock = float64(fraction) / powersOfTen[places]
		}
	}
	p.clock += float64(hour*3600 + minute*60 + second)
	p.timed = true
	return digits == 2 && hour <= 24 && minute < 60 && second <= 60
}

func (p *dateParser) offset() bool {
	west := p.rest[0] == '-'
	p.rest = p.rest[1:]
	hours, digits := p.number()
	minutes := 0
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if p.skip(':') {
		minutes, _ = p.number()
	}
	if p.zone = float64(hours*3600 + minutes*60); west {
		p.zone = -p.zone
	}
	return digits > 0 && hours <= 14 && minutes < 60
}

// zones holds the hours east of Greenwich of the names in RFC 5322, and of central Europe.
var zones = map[string]float64{
	"utc": 0, "gmt": 0, "ut": 0, "cet": 1, "cest": 2,
	"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}

func (p *dateParser) word() bool {
	n := 0
	for n < len(p.rest) && p.rest[n]|0x20-'a' < 26 {
		n++
	}
	word := p.rest[:n]
	if p.rest = p.rest[n:]; word == "T" || word == "Z" {
		return true
	}
	switch word = strings.ToLower(word); word {
	case "at", "of", "st", "nd", "rd", "th":
		return true
	case "am", "pm":
		ok := p.timed && p.clock < 13*3600
		if p.clock = math.Mod(p.clock, 12*3600); word == "pm" {
			p.clock += 12 * 3600
		}
		return ok
	}
	if hours, ok := zones[word]; ok {
		p.zone = hours * 3600
		return p.timed
	}
	names := func(name string) bool { return n >= 3 && n <= len(name) && strings.EqualFold(name[:n], word) }
	for m := 1; m <= 12 && p.month == 0; m++ {
		if names(time.Month(m).String()) {
			p.month = m
			return true
		}
	}
	for d := range time.Weekday(7) {
		if names(d.String()) {
			return true
		}
	}
	return false
}

// date puts the fields in order.
func (p *dateParser) date(h Habits) (t Instant, clue Clue, ok bool) {
	f, yearFirst := p.fields, p.digits[0] == 4
	year, month, day := 0, p.month, -1
	switch parts := p.count + min(p.month, 1); {
	case parts == 2 && p.timed:
		return t, 0, false
	case p.month > 0 && p.count == 1 && yearFirst:
		year = f[0]
	case p.month > 0 && p.count == 2 && yearFirst:
		year, day = f[0], f[1]
	case p.month > 0 && p.count == 2:
		year, day = p.year(1), f[0]
	case p.month > 0 || parts < 2:
		return t, 0, false
	case parts == 2 && yearFirst:
		year, month = f[0], f[1]
	case parts == 2 && p.digits[1] == 4:
		year, month = f[1], f[0]
	case parts == 3 && yearFirst:
		year, month, day = f[0], f[1], f[2]
	case parts == 3 && (p.digits[2] == 4 || p.digits[2] == 2 && !p.dashed): // 24-01-31 could start with its year
		year = p.year(2)
		day, month, clue = dayAndMonth(f[0], f[1], h)
	}
	t, ok = calendar(year, month, max(day, 0))
	return t, clue, ok && month > 0 && day != 0
}

// year returns a field as a year, taking two digits as POSIX does.
func (p *dateParser) year(field int) int {
	switch year := p.fields[field]; {
	case p.digits[field] == 4:
		return year
	case year < 69:
		return 2000 + year
	default:
		return 1900 + year
	}
}

func dayAndMonth(a, b int, h Habits) (day, month int, clue Clue) {
	switch {
	case a == b:
		return a, b, 0
	case a > 12:
		return a, b, DayFirst
	case b > 12:
		return b, a, MonthFirst
	case h.MonthFirst:
		return b, a, EitherOrder
	}
	return a, b, EitherOrder
}
