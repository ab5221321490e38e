package queue

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// recordFormat is the version of a record's layout.
const recordFormat = 1

// record is all that is stored about a job.
type record struct {
	Format int `json:"format"`
	Status
	Job json.RawMessage `json:"job"` // as submitted

	// The latest attempt. Its epoch is the revision that it replaced, and its
	// owner is a random name, since two takers may read the same revision.
	Epoch      uint64 `json:"epoch,omitempty"`
	Owner      string `json:"owner,omitempty"`
	Committing bool   `json:"committing,omitempty"`

	Failures int  `json:"failures,omitempty"`
	Whole    bool `json:"whole,omitempty"` // it needs every worker from the start

	// What is to be removed once the job is final.
	Checkpoints map[string]string `json:"checkpoints,omitempty"` // by name: the object
	Stagings    []string          `json:"stagings,omitempty"`

	revision uint64
}

// records is the bucket of records, and the queue beside it.
type records struct {
	*wire.Node
	bucket jetstream.KeyValue
	stream jetstream.Stream // behind the bucket
	wakes  jetstream.Consumer
}

// The names that an autoscaler needs.
const (
	queueStream   = wire.InternalPrefix + "queue"
	queueConsumer = "coordinators"
)

var (
	// errUnchanged ends a change that has nothing to write.
	errUnchanged = errors.New("queue: no change")
	errStalled   = job.Errorf(job.Unavailable, "JetStream stopped sending the records")
)

// openRecords makes whatever does not exist yet, and leaves the rest as the operator set it.
func openRecords(ctx context.Context, node *wire.Node) (r *records, err error) {
	r = &records{Node: node}
	if r.bucket, err = node.Bucket(ctx, "jobs", 0); err != nil {
		return nil, err
	}
	if r.stream, err = node.StreamOf(ctx, r.bucket); err != nil {
		return nil, err
	}
	queue, err := node.JetStream.Stream(ctx, queueStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		queue, err = node.JetStream.CreateStream(ctx, jetstream.StreamConfig{
			Name: queueStream, Subjects: []string{wire.QueuePrefix + "*"}, Retention: jetstream.WorkQueuePolicy, Replicas: node.Replicas,
		})
	}
	if err != nil {
		return nil, err
	}
	r.wakes, err = queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: queueConsumer, AckWait: node.Expiry(), MaxAckPending: -1})
	return r, err
}

func decodeRecord(entry jetstream.KeyValueEntry) (*record, error) {
	r := &record{revision: entry.Revision()}
	if err := json.Unmarshal(entry.Value(), r); err != nil || r.Format != recordFormat {
		return nil, job.Errorf(job.Internal, "the record of job %s is damaged, or from a later graphfuse", entry.Key())
	}
	return r, nil
}

func (rs *records) get(ctx context.Context, id string) (*record, error) {
	ctx, cancel := rs.Request(ctx)
	defer cancel()
	entry, err := rs.bucket.Get(ctx, id)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, job.Errorf(job.NotFound, "no job has the id %s", id)
	} else if err != nil {
		return nil, rs.lost(err)
	}
	return decodeRecord(entry)
}

// swap writes a record in place of the revision that it was read at, or as a
// new one, and tells the job's subscribers. It reports whether it came first.
func (rs *records) swap(ctx context.Context, r *record) (bool, error) {
	value, err := json.Marshal(r)
	if err != nil {
		return false, err
	}
	ctx, cancel := rs.Request(ctx)
	defer cancel()
	if r.revision == 0 {
		r.revision, err = rs.bucket.Create(ctx, r.ID, value)
	} else {
		r.revision, err = rs.bucket.Update(ctx, r.ID, value, r.revision)
	}
	if wire.Swapped(err) {
		return false, nil
	} else if err != nil {
		return false, rs.lost(err)
	}
	if event, err := json.Marshal(r.Status); err == nil {
		_ = rs.Control.Publish(wire.EventsPrefix+r.ID, event) // events are a courtesy
	}
	return true, nil
}

// change applies edit to a job's record until the swap succeeds. When edit
// fails, the record is returned as it stands. Edit may meet its own earlier
// write, if the answer to that was lost.
func (rs *records) change(ctx context.Context, id string, edit func(*record) error) (*record, error) {
	const mostRaces = 100
	for range mostRaces {
		r, err := rs.get(ctx, id)
		if err != nil {
			return nil, err
		}
		if err := edit(r); errors.Is(err, errUnchanged) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		if first, err := rs.swap(ctx, r); err != nil {
			return nil, err
		} else if first {
			return r, nil
		}
	}
	return nil, job.Errorf(job.Unavailable, "the record of job %s keeps changing", id)
}

// wake queues a message for a job, unless one is there.
func (rs *records) wake(ctx context.Context, id string) error {
	ctx, cancel := rs.Request(ctx)
	defer cancel()
	_, err := rs.JetStream.Publish(ctx, wire.QueuePrefix+id, nil, jetstream.WithExpectLastSequencePerSubject(0))
	if err != nil && !wire.Swapped(err) {
		return rs.lost(err)
	}
	return nil
}

// each visits every record that can be read, and gives up if they stall.
func (rs *records) each(ctx context.Context, visit func(*record)) error {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	stalled := time.AfterFunc(3*rs.Beat(), cancel)
	defer stalled.Stop()
	watcher, err := rs.bucket.WatchAll(watching, jetstream.IgnoreDeletes())
	if err != nil {
		return rs.lost(err)
	}
	defer func() { go discard(watcher.Updates()) }()
	for ; ; stalled.Reset(3 * rs.Beat()) {
		select {
		case <-watching.Done():
			return errStalled
		case entry, open := <-watcher.Updates():
			if !open {
				return errStalled
			}
			if entry == nil {
				return nil
			}
			if r, err := decodeRecord(entry); err == nil {
				visit(r)
			}
		}
	}
}

// discard lets a watcher end, which it cannot while its channel is full.
func discard(updates <-chan jetstream.KeyValueEntry) {
	for open := true; open; {
		_, open = <-updates
	}
}

// forget removes a record, but not a later one of the same id.
func (rs *records) forget(ctx context.Context, r *record) error {
	ctx, cancel := rs.Request(ctx)
	defer cancel()
	return rs.stream.Purge(ctx, jetstream.WithPurgeSubject(wire.KeySubject(rs.bucket, r.ID)), jetstream.WithPurgeSequence(r.revision+1))
}

func (rs *records) lost(err error) error {
	if !errors.Is(err, context.Canceled) {
		rs.NoteOutage()
	}
	return job.Errorf(job.Unavailable, "JetStream did not answer: %v", err)
}

// finish makes the record final.
func (r *record) finish(state State, cause error) {
	r.State, r.Finished, r.Phase, r.Progress = state, time.Now().UTC(), "", 0
	if state == Succeeded {
		r.Progress = 1
	}
	if cause != nil {
		r.Error = coded(cause)
	}
}
