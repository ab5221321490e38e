package ingest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// span is a range of windows, both ends included.
type span struct{ first, last int64 }

func (s span) count() int64            { return s.last - s.first + 1 }
func (s span) holds(window int64) bool { return window >= s.first && window <= s.last }

// settleWindows names the windows: those from --from to --until, or else from the first row to the last.
func (r *reader) settleWindows() error {
	c, timed := r.calendar, 0
	occupied := map[int64]part{}
	for _, s := range r.series {
		if _, ok := s.origin.Used["time"]; ok {
			timed++
		}
		for window, p := range s.parts {
			if s.windowed {
				occupied[window] = part{where: p.where, rows: p.rows + occupied[window].rows}
			}
		}
	}
	switch {
	case len(r.series) > 0 && timed == 0 && (c.splits() || c.bounded()):
		return job.Errorf(job.InvalidJob, "--window, --from and --until need --time, the graphs' column of times")
	case r.job.Environment != "" && !c.splits():
		return job.Errorf(job.InvalidJob, "--environment is keyed by time window, so it needs --time and --window")
	case len(occupied) == 0:
		r.span = span{0, -1}
		return nil
	}
	windows := slices.Sorted(maps.Keys(occupied))
	r.span = span{windows[0], windows[len(windows)-1]}
	if err := r.checkStrays(windows, occupied); err != nil {
		return err
	}
	if !math.IsInf(c.from, 0) {
		r.span.first = c.window(c.from)
	}
	if !math.IsInf(c.until, 0) {
		r.span.last = c.window(c.until)
	}
	if r.span.count() > int64(maxGraphs/timed) {
		return job.Errorf(job.BadInput, "there would be %d windows from %s to %s, past the limit of %d graphs: choose a longer --window, or bound it with --from and --until",
			r.span.count(), c.name(r.span.first), c.name(r.span.last), maxGraphs)
	}
	for window := r.span.first; window <= r.span.last; window++ {
		r.Windows = append(r.Windows, c.name(window))
	}
	return nil
}

// checkStrays refuses a few rows that lie so far from the rest that most windows would be empty.
func (r *reader) checkStrays(windows []int64, occupied map[int64]part) error {
	var total int64
	for _, p := range occupied {
		total += p.rows
	}
	// The core is what is left without a few rows at each end, and all that is near that.
	lo, hi, few := 0, len(windows)-1, max(total/20, min(3, total/3))
	for left := few; math.IsInf(r.calendar.from, 0) && occupied[windows[lo]].rows <= left; lo++ {
		left -= occupied[windows[lo]].rows
	}
	for left := few; math.IsInf(r.calendar.until, 0) && occupied[windows[hi]].rows <= left; hi-- {
		left -= occupied[windows[hi]].rows
	}
	near := max(windows[hi]-windows[lo], 24)
	for lo > 0 && windows[lo]-windows[lo-1] <= near {
		lo--
	}
	for hi < len(windows)-1 && windows[hi+1]-windows[hi] <= near {
		hi++
	}
	strays := slices.Concat(windows[:lo], windows[hi+1:])
	if len(strays) == 0 || 2*int64(len(windows)) >= r.span.count() {
		return nil
	}
	var named []string
	for _, window := range strays[:min(len(strays), 5)] {
		named = append(named, fmt.Sprintf("%s in the window of %s", counted(occupied[window].rows, "row"), r.calendar.name(window)))
	}
	return rows.Errorf(occupied[strays[0]].where, "stray times would leave %d of %d windows empty (%s), while the rest lie from %s to the window of %s: correct them, or pass --from and --until",
		r.span.count()-int64(len(windows)), r.span.count(), strings.Join(named, ", "), r.calendar.name(windows[lo]), r.calendar.name(windows[hi]))
}
