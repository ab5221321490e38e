package queue

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

const (
	// leasesPerSweep puts five minutes between sweeps, by default.
	leasesPerSweep = 30
	// uploadTime is how long uploaded inputs wait for their job to be submitted.
	uploadTime = 24 * time.Hour
)

// tidy removes what a finished job no longer needs. What it misses, the sweep finds.
func (s *service) tidy(ctx context.Context, r *record) {
	var buckets []string
	if len(r.Checkpoints) > 0 {
		buckets = append(buckets, ownBucket(r.ID, forCheckpoints))
	}
	if r.State != Succeeded && r.Out == keptResult(r.ID) {
		buckets = append(buckets, ownBucket(r.ID, forResult))
	}
	j, err := job.Parse(r.Job)
	for _, uri := range j.Addresses() {
		if name, internal := internalBucket(uri); internal && strings.HasPrefix(name, ownBucket(r.ID, forInputs)) {
			buckets = append(buckets, name)
		}
	}
	for _, name := range buckets {
		err = errors.Join(err, deleteBucket(ctx, s.JetStream, s.Timing, name))
	}
	if err = errors.Join(err, s.removeStagings(ctx, r)); err != nil {
		s.Log.Warn("cannot tidy up", zap.String("job", r.ID), zap.Error(err))
	}
}

// removeStagings leaves that of a commit that failed, which may be part of a result.
func (s *service) removeStagings(ctx context.Context, r *record) error {
	if len(r.Stagings) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 6*s.Expiry())
	defer cancel()
	_, internal := internalBucket(r.Out)
	for i, staging := range r.Stagings {
		if r.State == Failed && r.Committing && i == len(r.Stagings)-1 || internal && r.State != Succeeded {
			continue
		}
		if err := s.stores.Sweep(ctx, r.Out, staging); job.CodeOf(err) == job.Unavailable {
			return err
		}
	}
	_, err := s.change(ctx, r.ID, func(r *record) error {
		r.Stagings = nil
		return nil
	})
	return err
}

func (s *service) keepSweeping(ctx context.Context) {
	for pause := time.Duration(0); wire.Sleep(ctx, pause); pause = min(s.config.Retain, leasesPerSweep*s.Expiry()) {
		if err := errors.Join(s.sweepRecords(ctx), s.sweepBuckets(ctx)); err != nil && ctx.Err() == nil {
			s.Log.Warn("the sweep is incomplete", zap.Error(err))
		}
	}
}

// sweepRecords forgets old jobs, and wakes any whose message was never stored.
func (s *service) sweepRecords(ctx context.Context) error {
	var due []*record
	err := s.each(ctx, func(r *record) {
		if r.Summary = nil; !r.State.Final() || len(r.Stagings) > 0 || time.Since(r.Finished) > s.config.Retain {
			due = append(due, r)
		}
	})
	for i := 0; i < len(due) && err == nil; i++ {
		switch r := due[i]; {
		case !r.State.Final():
			err = s.wake(ctx, r.ID)
		case time.Since(r.Finished) <= s.config.Retain:
			s.tidy(ctx, r)
		default:
			if r.Out == keptResult(r.ID) {
				err = deleteBucket(ctx, s.JetStream, s.Timing, ownBucket(r.ID, forResult))
			}
			if err == nil {
				err = s.forget(ctx, r)
			}
		}
	}
	return err
}

// sweepBuckets deletes the jobs' buckets that no job needs.
func (s *service) sweepBuckets(ctx context.Context) error {
	listing, cancel := context.WithTimeout(ctx, s.Expiry())
	defer cancel()
	var found []*jetstream.StreamInfo
	streams := s.JetStream.ListStreams(listing)
	for info := range streams.Info() {
		if strings.HasPrefix(info.Config.Name, "OBJ_"+ownBucket(info.Config.Description, "")) {
			found = append(found, info)
		}
	}
	err := streams.Err()
	for _, info := range found {
		if name := strings.TrimPrefix(info.Config.Name, "OBJ_"); s.unneeded(ctx, info.Config.Description, name, info.Created) {
			err = errors.Join(err, deleteBucket(ctx, s.JetStream, s.Timing, name))
		}
	}
	return err
}

func (s *service) unneeded(ctx context.Context, id, bucket string, made time.Time) bool {
	r, err := s.get(ctx, id)
	if err != nil {
		return job.CodeOf(err) == job.NotFound && time.Since(made) > uploadTime
	}
	return r.State.Final() && (r.State != Succeeded || bucket != ownBucket(id, forResult))
}
