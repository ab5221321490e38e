package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// leasesOfSilence is how long [Client.Wait] outlasts a service that is down: an hour, by default.
const leasesOfSilence = 360

// Client sends requests to the job service. It repeats them through a short outage.
type Client struct {
	Conn   *nats.Conn
	Timing wire.Timing
	// Replicas is for the bucket of uploads, as in [wire.Settings].
	Replicas int
}

// Submit queues a job. Its addresses are the service's to open.
func (c Client) Submit(ctx context.Context, j job.Job) (status Status, err error) {
	j.ID = cmp.Or(j.ID, wire.NewName()) // so that a repeat is the same job
	err = c.request(ctx, verbSubmit, j, &status)
	return status, err
}

// Status returns where a job stands.
func (c Client) Status(ctx context.Context, id string) (status Status, err error) {
	err = c.request(ctx, verbStatus, map[string]string{"id": id}, &status)
	return status, err
}

// Cancel stops a job, unless it has ended or is putting its result in place.
func (c Client) Cancel(ctx context.Context, id string) (status Status, err error) {
	err = c.request(ctx, verbCancel, map[string]string{"id": id}, &status)
	return status, err
}

// List returns the newest jobs.
func (c Client) List(ctx context.Context, filter Filter) (listing Listing, err error) {
	err = c.request(ctx, verbList, filter, &listing)
	return listing, err
}

// Wait returns a job's final status, and reports its progress to the listener
// in ctx. It follows the events, and asks whenever they pause, since they can be lost.
func (c Client) Wait(ctx context.Context, id string) (Status, error) {
	status, err := c.Status(ctx, id) // also checks that the id is fit for a subject
	if status.State.Final() || err != nil && job.CodeOf(err) != job.Unavailable {
		return status, err
	}
	events := make(chan *nats.Msg, 64)
	subscription, err := c.Conn.ChanSubscribe(wire.EventsPrefix+id, events)
	if err != nil {
		return status, err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	for heard, pause := time.Now(), time.Duration(0); !status.State.Final(); pause = 3 * c.Timing.Beat() {
		status = Status{}
		select {
		case event := <-events:
			err = json.Unmarshal(event.Data, &status)
		case <-time.After(pause):
			status, err = c.Status(ctx, id)
		case <-ctx.Done():
			return status, context.Cause(ctx)
		}
		if err == nil {
			heard = time.Now()
			progress.Report(ctx, cmp.Or(status.Phase, progress.Phase(status.State)), status.Progress)
		} else if job.CodeOf(err) != job.Unavailable || time.Since(heard) > leasesOfSilence*c.Timing.Expiry() {
			return status, err
		}
	}
	return status, nil
}

// Err returns nil for a job that succeeded, and otherwise why it did not.
func (s Status) Err() error {
	switch {
	case s.State == Succeeded:
		return nil
	case s.Error != nil:
		return s.Error
	}
	return fmt.Errorf("job %s is %s", s.ID, s.State)
}

func (c Client) request(ctx context.Context, verb string, request, reply any) error {
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if len(data) > maxRequestBytes {
		return errTooLarge
	}
	_ = c.Timing.Retry(ctx, func(ctx context.Context) error {
		if err = c.ask(ctx, verb, data, reply); job.CodeOf(err) == job.Unavailable {
			return err
		}
		return nil
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (c Client) ask(ctx context.Context, verb string, request []byte, reply any) error {
	message, err := c.Conn.RequestWithContext(ctx, wire.JobsPrefix+verb, request)
	if errors.Is(err, nats.ErrNoResponders) {
		return job.Errorf(job.Unavailable, "no coordinator is running on this NATS account: start graphfuse coordinator, or graphfuse serve")
	} else if errors.Is(err, wire.ErrDisconnected) {
		return job.Errorf(job.Unavailable, "the connection to NATS is lost")
	} else if err != nil {
		return job.Errorf(job.Unavailable, "the job service did not answer: %v", err)
	}
	var head Status
	if err := json.Unmarshal(message.Data, &head); err != nil {
		return err
	}
	if head.Error != nil && head.State == "" {
		return head.Error
	}
	return json.Unmarshal(message.Data, reply)
}
