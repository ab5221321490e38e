//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/graphfuse/graphfuse/shared/result"
)

// measurement is one run of a program, with what it said of itself.
type measurement struct {
	Seconds  result.Seconds
	Products int
	Residual float64
	Total    float64 // the sum of the singular values
	result.Traffic

	wall   float64
	memory int64
}

// measure runs a command whose last output is a JSON object.
func measure(command *exec.Cmd) (m measurement) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	start := time.Now()
	output, err := command.Output()
	m.wall = time.Since(start).Seconds()
	if err != nil {
		check(fmt.Errorf("%.80q: %w\n%s", command.Args, err, &complaints))
	}
	check(json.Unmarshal(output[bytes.IndexByte(output, '{'):], &m))
	m.memory = peakMemory(command.ProcessState)
	return m
}

func peakMemory(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

func (b *bench) out() string { return filepath.Join(b.folder, "result") }

// graphfuse times one command, with no earlier result to replace.
func (b *bench) graphfuse(args ...string) measurement {
	check(os.RemoveAll(b.out()))
	return measure(exec.Command(b.binary, append(slices.Clip(args), "--json", "--quiet", "--out", b.out())...))
}

// best returns the quicker of two runs, since the first also pays for cold caches.
func best(run func() measurement) measurement {
	first, second := run(), run()
	if first.wall < second.wall {
		return first
	}
	return second
}

// network is a generated folder of inputs.
type network string

func (n network) file(name string) string { return filepath.Join(string(n), name+".csv") }

func (n network) layers() []string { return []string{n.file("edges"), n.file("weighted")} }

// sample returns a block model with 20 groups, heavy-tailed degrees, 10 edges a
// vertex and a weighted layer of 5, unless the flags say otherwise.
func (b *bench) sample(vertices int, flags ...string) network {
	folder := filepath.Join(b.folder, fmt.Sprint("n", vertices))
	for _, flag := range flags {
		folder += flag
	}
	if _, err := os.Stat(folder); err != nil {
		measure(exec.Command(b.binary, append([]string{"sample", "--vertices", fmt.Sprint(vertices), "--groups", "20", "--json", "--out", folder}, flags...)...))
	}
	return network(folder)
}

// workload is a decomposition that every peer can do.
type workload struct {
	name   string
	graphs []string
	scale  string
	dim    int
}

func (w workload) args() []string {
	return append(slices.Clone(w.graphs), "--scale", w.scale, "--dim", fmt.Sprint(w.dim))
}

func (b *bench) headline() workload {
	return workload{"1M vertices, 15M edges in two graphs, d = 32", b.sample(1e6).layers(), "none", 32}
}

func (b *bench) embed(w workload, flags ...string) measurement {
	return b.graphfuse(slices.Concat([]string{"embed", "--format", "npy"}, w.args(), flags)...)
}
