package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync/atomic"

	"go.uber.org/zap"
)

// checkpoints is a method.Checkpoints in the job's own bucket. Each save is a
// new object, which counts only once the record points to it. A checkpoint
// only saves time, so one that cannot be stored or read does not fail the job.
type checkpoints struct {
	attempt *attempt
	bucket  string
	epoch   uint64
	earlier map[string]string // from before this attempt
	saves   atomic.Int64
}

func newCheckpoints(a *attempt, taken *record) *checkpoints {
	return &checkpoints{attempt: a, bucket: ownBucket(a.id, forCheckpoints), epoch: taken.Epoch, earlier: maps.Clone(taken.Checkpoints)}
}

func (c *checkpoints) address(object string) string { return "nats://" + c.bucket + "/" + object }

func (c *checkpoints) Save(ctx context.Context, name string, write func(io.Writer) error) error {
	a, object := c.attempt, fmt.Sprintf("%s.%d.%d", name, c.epoch, c.saves.Add(1))
	var own error // of write, and not of the store
	err := makeBucket(ctx, a.JetStream, a.Settings, a.id, c.bucket)
	if err == nil {
		err = a.objects.Put(ctx, c.address(object), func(w io.Writer) error {
			watched := &watchedWriter{Writer: w}
			if own = write(watched); watched.err != nil {
				own = nil
			}
			return errors.Join(own, watched.err)
		})
	}
	if err == nil {
		err = c.point(ctx, name, object)
	}
	if err != nil && own == nil && ctx.Err() == nil {
		a.log.Warn("checkpoint not saved", zap.Error(err))
		return nil
	}
	return err
}

// point makes an object the checkpoint of a name, and removes the one before.
func (c *checkpoints) point(ctx context.Context, name, object string) error {
	var before string
	_, err := c.attempt.edit(ctx, func(r *record) {
		if r.Checkpoints == nil {
			r.Checkpoints = map[string]string{}
		}
		if r.Checkpoints[name] != object {
			before, r.Checkpoints[name] = r.Checkpoints[name], object
		}
	})
	if err != nil {
		return err
	}
	c.attempt.log.Info("checkpoint saved", zap.String("object", object))
	if before != "" {
		_ = c.attempt.objects.Remove(ctx, c.address(before)) // it goes with the bucket otherwise
	}
	return nil
}

// Open reads the object through first, so that a damaged one is passed over before any of it is used.
func (c *checkpoints) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	object, err := c.latest(ctx, name)
	if object == "" {
		return nil, err
	}
	blob, _, err := c.attempt.objects.Open(ctx, c.address(object))
	if err == nil {
		_, err = io.Copy(io.Discard, blob)
	}
	if err == nil {
		blob, _, err = c.attempt.objects.Open(ctx, c.address(object))
	}
	if err != nil {
		c.attempt.log.Warn("checkpoint passed over", zap.Error(err))
		return nil, context.Cause(ctx)
	}
	c.attempt.log.Info("checkpoint opened", zap.String("object", object))
	return blob, nil
}

func (c *checkpoints) latest(ctx context.Context, name string) (string, error) {
	if c.saves.Load() == 0 {
		return c.earlier[name], nil
	}
	r, err := c.attempt.get(ctx, c.attempt.id)
	if err != nil {
		return "", err
	}
	return r.Checkpoints[name], nil
}

type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(data []byte) (n int, err error) {
	n, w.err = w.Writer.Write(data)
	return n, w.err
}
