package parallel_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/graphfuse/graphfuse/shared/parallel"
)

func TestWriteKeepsOrder(t *testing.T) {
	want := make([]byte, 5000)
	for i := range want {
		want[i] = byte(i % 251)
	}
	for _, threads := range []int{1, 2, 7} {
		var got bytes.Buffer
		err := parallel.Write(parallel.WithThreads(t.Context(), threads), &got, len(want), func(_, i int, buffer []byte) ([]byte, error) {
			return append(buffer, want[i]), nil
		})
		if err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%d threads: wrong order, or %v", threads, err)
		}
	}
}

func TestWriteStopsAtAFailure(t *testing.T) {
	for name, fail := range map[string]func() error{
		"broken": func() error { return errors.New("broken") },
		"panic":  func() error { panic("lost") },
	} {
		err := parallel.Write(parallel.WithThreads(t.Context(), 4), io.Discard, 1000, func(_, i int, buffer []byte) ([]byte, error) {
			if i == 500 {
				return nil, fail()
			}
			return buffer, nil
		})
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
