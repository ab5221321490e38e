package ingest

import (
	"context"
	"errors"
	"fmt"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Options say how inputs are kept.
type Options struct {
	// SpillDir, if set, is a folder in which edges are kept, so that memory grows only with vertices.
	SpillDir string
}

// Input is what a job read.
type Input struct {
	*graph.Dataset
	Description graph.Description

	space *graph.Space
}

// Close removes the edges that were kept on disk.
func (in *Input) Close() error {
	if in.space == nil {
		return nil
	}
	return in.space.Close()
}

// Measure adds each graph's degrees and components to the description.
func (in *Input) Measure(ctx context.Context) (err error) {
	for i, g := range in.Graphs {
		if in.Description.Graphs[i].Structure, err = graph.Measure(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

// Read reads all of a job's inputs. Vertices are numbered in the order in which they first appear.
func Read(ctx context.Context, source store.Source, j job.Job, options Options) (*Input, error) {
	windows, err := newCalendar(j.Inputs)
	if err != nil {
		return nil, err
	}
	habits := map[string]cell.Habits{}
	for {
		space, err := graph.NewSpace(options.SpillDir)
		if err != nil {
			return nil, err
		}
		r := &reader{source: source, job: j, spills: options.SpillDir != "", calendar: windows, habits: habits, taken: map[string]bool{}, found: map[string]bool{}}
		r.Input = Input{Dataset: &graph.Dataset{IDs: &graph.IDs{}}, space: space}
		if err = r.read(ctx); err == nil {
			in := r.Input
			return &in, nil
		}
		_ = space.Close() // the first error is the one to tell
		if !errors.Is(err, errMisread) {
			return nil, err
		}
	}
}

// errMisread says that the end of a file showed its start to be misread. Its true habits are then known.
var errMisread = errors.New("read again")

// reader is one attempt at reading a job.
type reader struct {
	Input
	source   store.Source
	job      job.Job
	spills   bool
	calendar *calendar
	habits   map[string]cell.Habits // by file, from earlier attempts

	series []*series
	tables []*covariates
	span   span            // of the windows
	taken  map[string]bool // names of blocks
	found  map[string]bool // the shared settings that some input had a column for
}

func (r *reader) read(ctx context.Context) error {
	j := r.job
	done, count := 0, float64(len(j.Graphs)+len(j.Covariates)+len(j.Features))
	each := func(inputs []job.Input, read func(context.Context, job.Input) error) func() error {
		return func() error {
			for _, in := range inputs {
				// Sorting takes the rest of an input's share.
				if err := read(progress.Part(ctx, float64(done)/count, (float64(done)+0.7)/count), in); err != nil {
					return err
				}
				done++
				progress.Report(ctx, progress.Read, float64(done)/count)
			}
			return nil
		}
	}
	for _, step := range []func() error{
		r.checkStdin,
		each(j.Graphs, r.readGraphs),
		r.settleWindows,
		each(j.Covariates, r.readCovariates),
		each(j.Features, r.readFeatures),
		r.checkFound,
		r.checkSpellings,
		r.space.Trim,
		r.assembleGraphs,
		r.assembleTables,
		func() error { return r.readEnvironment(ctx) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, f := range r.Features {
		graph.Grow(f.ByVertex, r.IDs.Len(), f.Names.Len())
		graph.Grow(f.ByFeature, f.Names.Len(), r.IDs.Len())
	}
	return context.Cause(ctx)
}

func (r *reader) checkStdin() error {
	uses := 0
	for _, inputs := range [][]job.Input{r.job.Graphs, r.job.Covariates, r.job.Features, {{URI: r.job.Environment}}} {
		for _, in := range inputs {
			if in.URI == job.Stdin {
				uses++
			}
		}
	}
	if uses > 1 {
		return job.Errorf(job.InvalidJob, "standard input (-) can serve only one input: save the others as files")
	}
	return nil
}

// settle checks the clues of a whole file against the habits that it was read by.
func (r *reader) settle(t *rows.Table, reading job.Reading, evidence cell.Evidence, used cell.Habits) error {
	if _, again := r.habits[t.File]; again || t.Once || !evidence.Misread(used, reading) {
		return evidence.CheckRead(used, reading, t)
	}
	r.habits[t.File] = evidence.Habits(reading)
	return errMisread
}

// notef tells the user something about a file.
func (r *reader) notef(file, format string, args ...any) {
	r.Description.Notes = append(r.Description.Notes, file+": "+fmt.Sprintf(format, args...))
}

// noteReading tells the user what of a file was not read as data.
func (r *reader) noteReading(t *rows.Table, origin graph.Origin) {
	for _, note := range t.Notes {
		r.notef(t.File, "%s", note)
	}
	if origin.Skipped > 0 {
		r.notef(t.File, "skipped %s", counted(origin.Skipped, "title, comment or repeated header line"))
	}
	if origin.Outside > 0 {
		r.notef(t.File, "left out %s beyond the time windows", counted(origin.Outside, "row"))
	}
}

func counted[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func originOf(t *rows.Table) graph.Origin {
	return graph.Origin{File: t.File, Format: t.Format, Layout: t.Layout, Separator: t.Separator, Header: t.Header, Used: map[string]string{}}
}

func tooLarge(file string, rows int64) error {
	return job.Errorf(job.InsufficientMemory, "%s: its first %d rows already need all %s of memory: use a larger machine, or a cluster", file, rows, machine.Size(machine.Memory()))
}

// checkMemory refuses to hold so many bytes for each vertex, before they are allocated.
func (r *reader) checkMemory(file, what string, bytesEach int) error {
	if need, have := int64(bytesEach)*int64(r.IDs.Len()), machine.Memory(); need > have {
		return job.Errorf(job.InsufficientMemory, "%s: %s over %d vertices need %s of memory, and there is %s: use fewer, such as with a longer --window",
			file, what, r.IDs.Len(), machine.Size(need), machine.Size(have))
	}
	return nil
}
