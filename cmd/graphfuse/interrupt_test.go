//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestInterruptFailsAndLeavesNothing(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var complaint strings.Builder
		command := exec.CommandContext(ctx, "graphfuse", "embed", "-", "--out", "result")
		command.Dir, command.Stderr = t.TempDir(), &complaint
		input, err := command.StdinPipe()
		if err == nil {
			err = command.Start()
		}
		// This is more than a pipe holds, so the job is reading once it is sent. The pipe then stays open.
		if err == nil {
			_, err = input.Write([]byte("source,target\n" + strings.Repeat("a,b\n", 1<<18)))
		}
		if err == nil {
			err = command.Process.Signal(signal)
		}
		if err != nil {
			t.Fatal(err)
		}
		_ = command.Wait()
		left, _ := os.ReadDir(command.Dir)
		if command.ProcessState.ExitCode() != exitFailed || !strings.Contains(complaint.String(), "interrupted") || len(left) > 0 {
			t.Errorf("%v: %v, said %q, left %v", signal, command.ProcessState, &complaint, left)
		}
	}
}
