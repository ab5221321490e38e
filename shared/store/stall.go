package store

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// stallTime is how long a transfer may move no byte.
const stallTime = time.Minute

// stallGuard ends a request that has stopped moving. The transport's own limits
// cover only the dial and the wait for headers, and a large transfer can have no overall deadline.
type stallGuard struct {
	next  http.RoundTripper
	limit time.Duration
}

func (g stallGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stalled := func() { cancel(fmt.Errorf("the transfer stalled for %v", g.limit)) }
	sending := time.AfterFunc(g.limit, stalled)
	defer sending.Stop()
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = sentBody{request.Body, func() { sending.Reset(g.limit) }}
	}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		cancel(nil)
		return nil, err
	}
	response.Body = receivedBody{response.Body, g.limit, stalled, cancel}
	return response, nil
}

type sentBody struct {
	io.ReadCloser
	moved func()
}

func (b sentBody) Read(into []byte) (int, error) {
	b.moved()
	return b.ReadCloser.Read(into)
}

// receivedBody counts only the time inside Read, since its reader may be slow.
type receivedBody struct {
	body    io.ReadCloser
	limit   time.Duration
	stalled func()
	cancel  context.CancelCauseFunc
}

func (b receivedBody) Read(into []byte) (int, error) {
	defer time.AfterFunc(b.limit, b.stalled).Stop()
	return b.body.Read(into)
}

func (b receivedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
