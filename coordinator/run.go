package coordinator

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/report"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/shard"
	"github.com/graphfuse/graphfuse/shared/store"
)

// Run checks a job, reads its inputs, computes, and writes the result to j.Out.
// It then returns the summary alone. With no Out, it writes nothing and returns
// the whole result in memory, where every matrix is a [*result.Dense].
//
// The job runs on this process's threads unless [WithFleet] says otherwise;
// j.Workers is for whoever makes that fleet. Cancel ctx to stop, and use
// [progress.With] to follow the work. [job.CodeOf] classifies the errors.
func Run(ctx context.Context, j job.Job, options ...Option) (_ *result.Result, err error) {
	r := &run{store: store.Default()}
	for _, option := range options {
		option(r)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = job.Errorf(job.Internal, "panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if r.job, err = j.Resolve(); err != nil {
		return nil, err
	}
	defer r.cleanUp()
	return r.do(parallel.WithThreads(ctx, r.job.Threads))
}

// run is one job on its way.
type run struct {
	job         job.Job
	store       store.Store
	fleet       shard.Fleet
	checkpoints method.Checkpoints
	spillDir    string
	amendments  []func(*result.Summary)

	seconds  result.Seconds
	phase    *float64 // the field of seconds that the clock runs for
	since    time.Time
	cleanups []func()
}

func (r *run) do(ctx context.Context) (_ *result.Result, err error) {
	var folder store.Staged
	if r.job.Out != "" {
		if folder, err = r.store.Stage(ctx, r.job.Out); err != nil {
			return nil, err
		}
		r.later(folder.Discard)
	}
	r.enter(ctx, progress.Read)
	made, err := r.compute(ctx)
	if err != nil {
		return nil, err
	}
	if made.Embedding != nil && made.Embedding.Release != nil {
		r.later(made.Embedding.Release)
	}
	if made.Summary.Job.Kind == "" {
		made.Summary.Job = r.job
	}
	r.enter(ctx, progress.Write)
	if err := made.Complete(ctx); err != nil {
		return nil, err
	}
	if folder == nil {
		err = made.Detach(ctx)
		r.sign(&made.Summary)
	} else {
		err = r.publish(ctx, made, folder)
		made = &result.Result{Summary: made.Summary}
	}
	if err != nil {
		return nil, err
	}
	return made, nil
}

func (r *run) publish(ctx context.Context, made *result.Result, folder store.Staged) error {
	if err := made.WriteData(ctx, folder); err != nil {
		return err
	}
	r.sign(&made.Summary)
	files := []result.File{{Name: store.SummaryFile, Write: made.Summary.WriteJSON}}
	if r.job.Report {
		page := report.Folder{Summary: &made.Summary, Open: folder.Open, Inputs: r.store}
		made.Summary.Files = append(made.Summary.Files, store.ReportFile)
		files = append(files, result.File{Name: store.ReportFile, Write: func(w io.Writer) error { return page.Write(ctx, w) }})
	}
	for _, file := range files {
		if err := file.Save(ctx, folder); err != nil {
			return err
		}
	}
	if err := folder.Commit(ctx); err != nil {
		return fmt.Errorf("publishing the result: %w", err)
	}
	return nil
}

// sign adds how the run went to its summary.
func (r *run) sign(summary *result.Summary) {
	r.clock(r.phase)
	summary.Seconds, summary.Attempts = r.seconds, 1
	for _, amend := range r.amendments {
		amend(summary)
	}
}

func (r *run) enter(ctx context.Context, phase progress.Phase) {
	r.clock(map[progress.Phase]*float64{
		progress.Read: &r.seconds.Read, progress.Solve: &r.seconds.Solve, progress.Write: &r.seconds.Write,
	}[phase])
	progress.Report(ctx, phase, 0)
}

// clock books the time so far to the running phase, and starts the next.
func (r *run) clock(next *float64) {
	now := time.Now()
	if r.phase != nil {
		*r.phase += float64(now.Sub(r.since).Microseconds()) / 1e6
	}
	r.phase, r.since = next, now
}

// later defers a call to the end of the run.
func (r *run) later(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func (r *run) cleanUp() {
	for _, cleanup := range r.cleanups {
		defer cleanup()
	}
}
