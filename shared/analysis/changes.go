package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/analysis/tall"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

const (
	fewestWindows = 3
	// A window is flagged above this many standard deviations, and above twice the series' median.
	flagScore = 4
)

// series is one graph over time.
type series struct {
	name    string
	windows []graph.Graph
}

// timeline is what changed in each window since the one before.
type timeline struct {
	names           []string
	scores, volumes []float64
	flagged         []bool
	movers          [][]mover
}

// mover is a vertex whose edges changed together.
type mover struct {
	id, role, series string
	window           int
	score            float64
}

func (s *study) changes(ctx context.Context) error {
	all, names, err := s.timeSeries()
	if err != nil {
		return err
	}
	n := len(names)
	t := &timeline{names, make([]float64, n), make([]float64, n), make([]bool, n), make([][]mover, n)}
	for i := 1; i < n; i++ {
		t.scores[i] = math.Inf(-1)
	}
	// The first series goes last, so that its embedding is the result's.
	for i, one := range slices.Backward(all) {
		done := float64(len(all) - 1 - i)
		if err := s.follow(progress.Part(ctx, done/float64(len(all)), (done+1)/float64(len(all))), one, t); err != nil {
			return err
		}
	}
	s.tabulateChanges(t, len(all) > 1)
	s.sayChanges(t)
	s.relateEnvironment(t)
	return nil
}

// timeSeries returns the graphs by series, and the windows' names. Without times, each graph is a window.
func (s *study) timeSeries() (all []series, names []string, err error) {
	names = s.data.Windows
	for _, g := range s.data.Graphs {
		if s.data.Windows == nil {
			names = append(names, g.Name)
		} else if g.Series == "" {
			s.note("%s has no times, and was left out", g.Name)
			continue
		}
		i := slices.IndexFunc(all, func(one series) bool { return one.name == g.Series })
		if i < 0 {
			i, all = len(all), append(all, series{name: g.Series})
		}
		if all[i].windows = append(all[i].windows, g); columnIDs(s.data, g.Shape) != columnIDs(s.data, all[i].windows[0].Shape) {
			return nil, nil, job.Errorf(job.BadInput, "%s and %s do not have the same modes: make both two-mode, or neither", names[0], g.Name)
		}
	}
	if len(names) < fewestWindows || len(all) == 0 {
		return nil, nil, job.Errorf(job.BadInput, "changes needs at least %d windows, and has %d: give --time COLUMN with a shorter --window, or a file for each; to test two graphs, use compare", fewestWindows, len(names))
	}
	if s.data.HasAttributes() {
		s.note("changes looks at the edges alone: covariates and features were not used")
		s.data.Tables, s.data.Features = nil, nil
	}
	return all, names, nil
}

// follow scores one series into the timeline, where a window's score is the highest of any series.
func (s *study) follow(ctx context.Context, one series, t *timeline) error {
	windows, err := s.loadWindows(ctx, one, t.volumes)
	if err != nil {
		return err
	}
	sum := edges.Sum(windows)
	rows, columns, err := s.lenses(progress.Part(ctx, 0, 0.5), one.name, sum)
	if err != nil {
		return err
	}
	scores := make([]float64, len(t.names))
	err = parallel.For(ctx, len(scores)-1, func(_, i int) error {
		before, now, total := windows[i], windows[i+1], shift{}
		roles := map[graph.Shape][]string{graph.Undirected: {"both"}, graph.Directed: {"sender", "receiver"}}[sum.Shape]
		if roles == nil {
			roles = []string{"row", "column"}
		}
		found := mover{series: one.name, window: i + 1, role: roles[0]}
		t.addMovers(found, s.data.IDs, shifts(before.Out, now.Out, rows, columns, &total), s.job.Top)
		if len(roles) > 1 {
			found.role = roles[1]
			t.addMovers(found, columnIDs(s.data, sum.Shape), shifts(before.Transpose(), now.Transpose(), columns, rows, &total), s.job.Top)
		}
		scores[i+1] = total.score()
		return nil
	})
	bar := max(flagScore, 2*slices.Sorted(slices.Values(scores[1:]))[(len(scores)-2)/2])
	for i, score := range scores {
		t.scores[i], t.flagged[i] = max(t.scores[i], score), t.flagged[i] || score > bar
	}
	return err
}

// loadWindows returns a series with its weights tamed, and adds their untamed totals to volumes.
func (s *study) loadWindows(ctx context.Context, one series, volumes []float64) ([]edges.Network, error) {
	taming, err := method.FitTaming(ctx, s.settings().Transform, one.windows)
	if err != nil {
		return nil, err
	}
	windows := make([]edges.Network, len(one.windows))
	for i, g := range one.windows {
		untamed, err := graph.Whole(g.Out)
		if err != nil {
			return nil, err
		}
		volume := floats.Sum(edges.Strengths(untamed))
		if g.Shape == graph.Undirected {
			volume /= 2
		}
		volumes[i] += volume
		if windows[i], err = edges.Load(taming.Apply(g)); err != nil {
			return nil, err
		}
	}
	return windows, nil
}

// lenses embeds the sum of a series' windows, which is the same whichever of two windows came first.
func (s *study) lenses(ctx context.Context, name string, sum edges.Network) (rows, columns lens, err error) {
	if s.saved == nil {
		if s.job.Dim > changeDim {
			s.note("changes are seen through the first %d dimensions", changeDim)
		}
		n, m := sum.Out.Dims()
		s.job.Dim, s.job.Direction = cmp.Or(s.job.Dim, job.Dim(min(changeDim, n, m))), cmp.Or(s.job.Direction, "both")
	}
	settings := s.settings()
	settings.Transform = "none" // the windows are tamed already
	e, err := s.embeddingOf(ctx, alone(s.data.IDs, s.data.Columns, sum, cmp.Or(name, "mean")), settings)
	if err != nil {
		return rows, columns, err
	}
	rows, x := newLens(e.x, edges.Strengths(sum.Out)), e.x
	if !sum.OneMode() {
		if e.Columns == nil {
			return rows, columns, job.Errorf(job.InvalidJob, "changes in a two-mode network need positions for both modes: leave out --embedding and --method")
		}
		if x, err = tall.Gather(ctx, e.Columns); err != nil {
			return rows, columns, err
		}
	}
	return rows, newLens(x, edges.Strengths(sum.Transpose())), nil
}

// addMovers lists the vertices with the highest positive scores, in the window, series and role of like.
func (t *timeline) addMovers(like mover, ids *graph.IDs, scores []float64, top int) {
	movers := t.movers[like.window]
	for _, e := range highestOf(scores, top) {
		like.id, like.score = ids.At(int(e.u)), e.score
		movers = append(movers, like)
	}
	slices.SortStableFunc(movers, func(a, b mover) int { return cmp.Compare(b.score, a.score) })
	t.movers[like.window] = movers[:min(top, len(movers))]
}

func (s *study) tabulateChanges(t *timeline, severalSeries bool) {
	s.table("changes", len(t.names), slices.Concat([]result.Column{
		{Name: "window", Text: func(row int) string { return t.names[row] }},
		numbers("score", t.scores),
		{Name: "flagged", Flag: func(row int) bool { return t.flagged[row] }},
		numbers("volume", t.volumes),
	}, environmentColumns(s.data.Environment))...)
	movers := slices.Concat(t.movers...)
	columns := []result.Column{
		{Name: "window", Text: func(row int) string { return t.names[movers[row].window] }},
		{Name: "id", Text: func(row int) string { return movers[row].id }},
		{Name: "score", Number: func(row int) float64 { return movers[row].score }},
		{Name: "role", Text: func(row int) string { return movers[row].role }},
	}
	if severalSeries {
		columns = append(columns, result.Column{Name: "graph", Text: func(row int) string { return movers[row].series }})
	}
	s.table("anomalies", len(movers), columns...)
}

func (s *study) sayChanges(t *timeline) {
	flagged := make([]float64, len(t.names))
	for i, name := range t.names {
		if t.flagged[i] {
			s.findings.Flagged, flagged[i] = append(s.findings.Flagged, name), t.scores[i]
		}
	}
	if s.findings.Flagged == nil {
		top := 1 + floats.MaxIdx(t.scores[1:])
		s.say("None of the %d windows stands out; the highest score is %.1f, in %s.", len(t.names), t.scores[top], t.names[top])
		return
	}
	s.say("The network changed in %d of %d windows: %s.", len(s.findings.Flagged), len(t.names), listed(s.findings.Flagged, 12))
	for _, e := range highestOf(flagged, shown) {
		var ids []string
		for _, m := range t.movers[e.u] {
			if len(ids) < shown && !slices.Contains(ids, m.id) {
				ids = append(ids, m.id)
			}
		}
		s.say("%s scores %.1f, led by %s.", t.names[e.u], e.score, listed(ids, shown))
	}
}
