package store

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestStalledTransfersEnd(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, "the first bytes")
			_ = http.NewResponseController(w).Flush()
		}
		<-release
	}))
	defer server.Close()
	defer close(release)
	client := http.Client{Transport: stallGuard{server.Client().Transport, 100 * time.Millisecond}, Timeout: time.Minute}

	for method, body := range map[string]io.Reader{http.MethodGet: nil, http.MethodPut: bytes.NewReader(make([]byte, 32<<20))} {
		request, _ := http.NewRequestWithContext(t.Context(), method, server.URL, body)
		response, err := client.Do(request)
		if err == nil {
			_, err = io.ReadAll(response.Body)
			response.Body.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "stalled") {
			t.Errorf("%s ended with %v", method, err)
		}
	}
}
