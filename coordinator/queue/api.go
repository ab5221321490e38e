package queue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// The verbs, which end the subjects of requests.
const (
	verbSubmit = "submit"
	verbStatus = "status"
	verbCancel = "cancel"
	verbList   = "list"
)

// answer replies to a request, in the request's encoding.
func (s *service) answer(request *nats.Msg) {
	// A reply to one of these would be a write with the service's own rights.
	if strings.HasPrefix(request.Reply, "$") || strings.HasPrefix(request.Reply, "graphfuse.") {
		return
	}
	var reply any
	err := parallel.For(context.Background(), 1, func(_, _ int) error { // a panic becomes an error
		document, err := decodeRequest(request.Data)
		if err == nil {
			reply, err = s.dispatch(context.Background(), strings.TrimPrefix(request.Subject, wire.JobsPrefix), document)
		}
		return err
	})
	if err != nil {
		reply = map[string]any{"error": coded(err)}
		s.metrics.refused.WithLabelValues(string(job.CodeOf(err))).Inc()
	}
	if data, err := encodeReply(reply, isPacked(request.Data)); err != nil {
		s.Log.Error("cannot encode a reply", zap.Error(err))
	} else {
		_ = request.Respond(data) // the client asks again
	}
}

func (s *service) dispatch(ctx context.Context, verb string, document map[string]any) (any, error) {
	var act func(ctx context.Context, id string) (*record, error)
	switch verb {
	case verbSubmit:
		return s.submit(ctx, document)
	case verbList:
		return s.list(ctx, document)
	case verbStatus:
		act = s.get
	case verbCancel:
		act = s.cancel
	default:
		return nil, job.Errorf(job.InvalidJob, "%.80q is no request: use submit, status, cancel or list", verb)
	}
	var request struct {
		ID string `json:"id"`
	}
	if err := strictly(document, &request); err != nil {
		return nil, err
	}
	if err := job.CheckID(request.ID); err != nil {
		return nil, err
	}
	r, err := act(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	return r.Status, nil
}

// submit stores the record before the message, and answers only after both.
func (s *service) submit(ctx context.Context, document map[string]any) (Status, error) {
	fresh, err := newRecord(document)
	if err != nil {
		return Status{}, err
	}
	r := fresh
	if first, err := s.swap(ctx, fresh); err != nil {
		return Status{}, err
	} else if first {
		s.Log.Info("job submitted", zap.String("job", r.ID), zap.String("kind", string(r.Kind)))
	} else if r, err = s.get(ctx, fresh.ID); err != nil {
		return Status{}, job.Errorf(job.Unavailable, "%v", err) // the other submit is still being stored
	}
	if !sameJob(r.Job, fresh.Job) {
		return Status{}, job.Errorf(job.Conflict, "the id %s belongs to another job: choose a new id", r.ID)
	}
	if !r.State.Final() {
		err = s.wake(ctx, r.ID)
	}
	return r.Status, err
}

func newRecord(document map[string]any) (*record, error) {
	j, err := job.FromDocument(document)
	if err != nil {
		return nil, err
	}
	j.ID = cmp.Or(j.ID, wire.NewName())
	resolved, err := withOut(j).Resolve()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(j)
	if err != nil || len(text) > maxRequestBytes || len(j.Out) > maxMessageBytes {
		return nil, errTooLarge
	}
	status := Status{ID: j.ID, State: Queued, Kind: resolved.Kind, Out: resolved.Out, Submitted: time.Now().UTC()}
	return &record{Format: recordFormat, Status: status, Job: text}, nil
}

// sameJob decodes both, since an earlier release may have ordered the fields otherwise.
func sameJob(a, b []byte) bool {
	canonical := func(text []byte) []byte {
		if j, err := job.Parse(text); err == nil {
			text, _ = json.Marshal(j)
		}
		return text
	}
	return bytes.Equal(a, b) || bytes.Equal(canonical(a), canonical(b))
}

// cancel leaves a job that is final, or is putting its result in place.
func (s *service) cancel(ctx context.Context, id string) (*record, error) {
	return s.change(ctx, id, func(r *record) error {
		if r.State.Final() || r.Committing {
			return errUnchanged
		}
		r.finish(Cancelled, nil)
		return nil
	})
}

func (s *service) list(ctx context.Context, document map[string]any) (Listing, error) {
	var filter Filter
	if err := strictly(document, &filter); err != nil {
		return Listing{}, err
	}
	if filter.Limit < 0 || !filter.State.Final() && !slices.Contains([]State{"", Queued, Running}, filter.State) {
		return Listing{}, job.Errorf(job.InvalidJob, "give a limit from 1, and a state of queued, running, succeeded, failed or cancelled")
	}
	found := map[string]Status{}
	err := s.each(ctx, func(r *record) {
		if r.Summary = nil; cmp.Or(filter.State, r.State) == r.State {
			found[r.ID] = r.Status
		}
	})
	listing, size := Listing{Jobs: []Status{}, Total: len(found)}, 0
	for _, status := range slices.SortedFunc(maps.Values(found), func(a, b Status) int { return b.Submitted.Compare(a.Submitted) }) {
		text, _ := json.Marshal(status)
		if size += len(text); size > maxListingBytes || len(listing.Jobs) == cmp.Or(filter.Limit, 100) {
			break
		}
		listing.Jobs = append(listing.Jobs, status)
	}
	return listing, err
}
