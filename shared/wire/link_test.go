package wire_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

type handler func(ctx context.Context, request []byte) ([]byte, error)

func (h handler) Call(ctx context.Context, request []byte) ([]byte, error) { return h(ctx, request) }

func (handler) Read(request, into []byte) error {
	copy(into, request)
	return nil
}

var subject = wire.WorkSubject("w", "s")

// pair returns a caller, and the node of a callee that is behind the line.
func pair(t *testing.T, line *wiretest.Line, timing wire.Timing, h handler) (*wire.Caller, *wire.Node) {
	t.Helper()
	servers := wiretest.Start(t, 1)
	far := servers.Join(line, wire.Settings{})
	callee := wire.NewCallee(h, timing, 64<<20)
	t.Cleanup(callee.Close)
	if _, err := far.Bulk.Subscribe(subject, callee.Handle); err != nil || far.Bulk.Flush() != nil {
		t.Fatal(err)
	}
	return servers.Join(nil, wire.Settings{Timing: timing}).Caller, far
}

func reversed(data []byte) []byte {
	data = slices.Clone(data)
	slices.Reverse(data)
	return data
}

func TestEachCallRunsOnceOnABadLine(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	line := new(wiretest.Line)
	caller, _ := pair(t, line, wiretest.Timing, func(_ context.Context, request []byte) ([]byte, error) {
		runs.Add(1)
		return reversed(request), nil
	})
	line.Spoil(1, 0.015, 0.2)
	link, sizes := caller.Link(subject), []int{0, 1, 32 << 10, 32<<10 + 1, wire.ChunkBytes, wire.ChunkBytes + 1, 5*wire.ChunkBytes - 1}
	const calls = 300
	err := parallel.For(parallel.WithThreads(t.Context(), 8), calls, func(_, i int) error {
		request := make([]byte, i)
		if i < len(sizes) {
			request = make([]byte, sizes[i])
		}
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(request)
		reply, err := link.Call(t.Context(), request)
		if err == nil && !bytes.Equal(reply, reversed(request)) {
			t.Errorf("call %d of %d bytes got a wrong reply", i, len(request))
		}
		return err
	})
	if err != nil || runs.Load() != calls || caller.Resent() == 0 {
		t.Errorf("%d calls ran %d times, with %d faults and %d resends: %v", calls, runs.Load(), line.Faults(), caller.Resent(), err)
	}
}

func TestALateCopyOfAnEarlierCallIsIgnored(t *testing.T) {
	t.Parallel()
	var runs atomic.Int64
	caller, far := pair(t, nil, wire.Timing{}, func(context.Context, []byte) ([]byte, error) { return []byte{byte(runs.Add(1))}, nil })
	copies := make(chan *nats.Msg, 100)
	if _, err := far.Control.ChanSubscribe(subject, copies); err != nil || far.Control.Flush() != nil {
		t.Fatal(err)
	}
	link := caller.Link(subject)
	for want := range byte(4) {
		if want == 2 {
			if err := errors.Join(far.Control.PublishMsg(<-copies), far.Control.Flush()); err != nil {
				t.Fatal(err)
			}
		}
		if reply, err := link.Call(t.Context(), nil); err != nil || reply[0] != want+1 {
			t.Fatalf("call %d got %v, %v", want+1, reply, err)
		}
	}
}

func TestACallMayOutlastTheLease(t *testing.T) {
	t.Parallel()
	caller, _ := pair(t, nil, wiretest.Timing, func(ctx context.Context, request []byte) ([]byte, error) {
		wire.Sleep(ctx, 3*wiretest.Timing.Lease/2)
		return request, nil
	})
	if reply, err := caller.Link(subject).Call(t.Context(), []byte("slow")); err != nil || string(reply) != "slow" {
		t.Errorf("got %q, %v", reply, err)
	}
}

func TestFailuresKeepTheirCodes(t *testing.T) {
	t.Parallel()
	line := new(wiretest.Line)
	caller, far := pair(t, line, wiretest.Timing, func(_ context.Context, request []byte) ([]byte, error) {
		if len(request) == 0 {
			panic("boom")
		}
		return nil, job.Errorf(job.NotConverged, "%s", request)
	})
	expect := func(subject string, request []byte, code job.Code, words string) {
		t.Helper()
		if _, err := caller.Link(subject).Call(t.Context(), request); err == nil || job.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s with %q", err, code, words)
		}
	}
	for _, garbage := range [][]byte{nil, bytes.Repeat([]byte{0xff}, 50), bytes.Repeat([]byte{2}, 50), make([]byte, 50)} {
		if reply, err := far.Control.Request(subject, garbage, time.Minute); err != nil || len(reply.Header) == 0 {
			t.Errorf("garbage got no refusal: %v", err)
		}
	}
	expect(subject, []byte("two\r\nlines"), job.NotConverged, "two\r\nlines")
	expect(subject, nil, job.Internal, "boom")
	expect(subject, make([]byte, 64<<20+1), job.InsufficientMemory, "more memory")
	expect(wire.WorkSubject("other", "s"), nil, job.Unavailable, "worker other is gone")
	_, thaw := line.Freeze(0)
	defer thaw()
	expect(subject, nil, job.Unavailable, "worker w stopped answering")
}

func TestDialHidesSecrets(t *testing.T) {
	t.Parallel()
	host := strings.TrimPrefix(wiretest.Start(t, 1).Access.URL, "nats://")
	for url, code := range map[string]job.Code{
		"nats://hunter2@" + host:        job.Forbidden,
		"user:hunter2@" + host:          job.Forbidden,
		"nats://user:hunter2%@" + host:  job.InvalidJob,
		"nats://hunter2/more@" + host:   job.InvalidJob,
		"nats://hunter2@127.0.0.1:port": job.InvalidJob,
	} {
		if _, err := (wire.Access{URL: url}).Dial(); job.CodeOf(err) != code || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s without the secret", url, err, code)
		}
	}
}
