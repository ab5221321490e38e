package ingest

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

const (
	day  = 24 * 3600
	week = 7 * day
	// monday is the first one of Unix time.
	monday = 4 * day
)

// calendar numbers the windows of time. Window k starts at origin + k × length.
type calendar struct {
	numeric bool // times are plain numbers, and not Unix seconds
	monthly bool // length and origin are in months from the year 0
	length  float64
	origin  float64
	// Times from `from` up to and including `until` are kept.
	from, until float64
}

func newCalendar(in job.Inputs) (*calendar, error) {
	c := &calendar{from: math.Inf(-1), until: math.Inf(1)}
	if err := c.setLength(string(in.Window)); err != nil {
		return nil, err
	}
	if in.Window == "" {
		_, _, c.numeric = cell.Number([]byte(cmp.Or(in.From, in.Until)), cell.Habits{})
	}
	var err error
	if in.From != "" {
		c.from, _, err = c.bound("from", string(in.From), in.Reading)
		if c.origin = c.from; c.monthly {
			c.origin = months(c.from)
		}
	}
	if in.Until != "" && err == nil {
		_, c.until, err = c.bound("until", string(in.Until), in.Reading)
	}
	if err == nil && c.from > c.until {
		err = job.Errorf(job.InvalidJob, "--from %s is after --until %s", in.From, in.Until)
	}
	return c, err
}

func (c *calendar) setLength(window string) error {
	if window == "" {
		return nil
	}
	if length, err := strconv.ParseFloat(window, 64); err == nil && length > 0 && length < maxWeight {
		c.numeric, c.length = true, length
		return nil
	}
	unit := strings.TrimLeft(window, "0123456789")
	count, err := strconv.Atoi(window[:len(window)-len(unit)])
	if unit == window {
		count, err = 1, nil
	}
	if unit = strings.TrimSpace(unit); len(unit) > 2 {
		unit = strings.TrimSuffix(strings.ToLower(unit), "s")
	}
	seconds := map[string]int{"s": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": day, "D": day, "day": day, "w": week, "W": week, "week": week}[unit]
	months := map[string]int{"M": 1, "mo": 1, "month": 1, "q": 3, "Q": 3, "quarter": 3, "y": 12, "Y": 12, "year": 12}[unit]
	if err != nil || count < 1 || count > 1e6 || seconds+months == 0 {
		return job.Errorf(job.InvalidJob, "--window is %s: give a length such as 30s, 15min, 12h, 7d, 2w, 1M (a month) or 1y, or a positive number in the time column's own units", rows.Quote(window))
	}
	c.monthly, c.length = months > 0, float64(count*(seconds+months))
	if count*seconds%week == 0 && !c.monthly {
		c.origin = monday
	}
	return nil
}

// bound returns the first and the last time that a flag's value covers.
func (c *calendar) bound(flag, text string, r job.Reading) (first, last float64, err error) {
	var evidence cell.Evidence
	t, clue, ok := c.parse([]byte(text), evidence.Habits(r))
	switch {
	case !ok && c.numeric:
		return 0, 0, job.Errorf(job.InvalidJob, "--%s is %s: give a number, or a --window with a unit, such as 7d", flag, rows.Quote(text))
	case !ok || clue == cell.EitherOrder && r.Dates == "":
		return 0, 0, job.Errorf(job.InvalidJob, "--%s is %s: give a date such as 2024-01-31, or 2024-01-31T09:30:00Z", flag, rows.Quote(text))
	case t.End > t.Start:
		return t.Start, math.Nextafter(t.End, t.Start), nil
	}
	return t.Start, t.Start, nil
}

func (c *calendar) splits() bool  { return c.length > 0 }
func (c *calendar) bounded() bool { return !math.IsInf(c.from, 0) || !math.IsInf(c.until, 0) }

func (c *calendar) parse(text []byte, h cell.Habits) (cell.Instant, cell.Clue, bool) {
	if c.numeric {
		x, clue, ok := cell.Number(text, h)
		return cell.Instant{Start: x, End: x}, clue, ok
	}
	return cell.Time(text, h)
}

// place returns the window of a cell's time, and whether that time is kept.
func (c *calendar) place(b *rows.Batch, i, column int, h cell.Habits, evidence *cell.Evidence) (window int64, within bool, err error) {
	text := b.Cell(i, column)
	t, clue, ok := c.parse(text, h)
	if !ok {
		remedy := "write dates like 2024-01-31 or as Unix times; for other numbers, such as a spreadsheet's day counts, give --window as a plain number"
		if c.numeric {
			remedy = "it must be a number, since the window has no unit; for dates, pass a --window such as 7d, 1M or 1y"
		}
		return 0, false, b.Errorf(i, "%s is not a time: %s", rows.Quote(text), remedy)
	}
	evidence.See(clue, b, i, column)
	return c.window(t.Start), t.Start >= c.from && t.Start <= c.until, nil
}

func (c *calendar) window(t float64) int64 {
	if !c.splits() {
		return 0
	}
	if c.monthly {
		t = months(t)
	}
	k := (t - c.origin) / c.length
	if c.numeric {
		k += 1e-12 + 1e-15*math.Abs(k) // 0.3 starts the fourth window of 0.1
	}
	return int64(math.Floor(max(min(k, 1e18), -1e18)))
}

func months(t float64) float64 {
	year, month, _ := time.Unix(int64(math.Floor(t)), 0).UTC().Date()
	return float64(12*year + int(month) - 1)
}

// name returns the start of a window.
func (c *calendar) name(window int64) string {
	start := c.origin + float64(window)*c.length
	switch {
	case c.numeric && start == math.Trunc(start):
		return strconv.FormatFloat(start, 'f', -1, 64)
	case c.numeric:
		return strconv.FormatFloat(start, 'g', 15, 64)
	case c.monthly:
		return time.Date(0, time.Month(start+1), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case math.Mod(c.length, day) == 0 && math.Mod(c.origin, day) == 0:
		return time.Unix(int64(start), 0).UTC().Format(time.DateOnly)
	}
	return time.Unix(int64(start), 0).UTC().Format(time.RFC3339)
}
