//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/kernel"
)

// kernels runs the headline job on each instruction set, and then by each route that users take.
func (b *bench) kernels() {
	w := b.headline()
	header("run", "solve", "file to file", "peak memory")
	describe := func(name string, run func() measurement) {
		m := best(run)
		row(name, seconds(m.Seconds.Solve), seconds(m.wall), megabytes(m.memory))
	}
	for _, set := range kernel.Available[float32]() {
		check(os.Setenv("GRAPHFUSE_KERNEL", set.Name))
		describe(set.Name+" kernels", func() measurement { return b.embed(w) })
	}
	check(os.Unsetenv("GRAPHFUSE_KERNEL"))
	describe("float64, `--tol 1e-8`", func() measurement { return b.embed(w, "--tol", "1e-8") })
	describe("`--workers 2`", func() measurement { return b.embed(w, "--workers", "2") })
	describe("all defaults, with covariates, to CSV", func() measurement {
		return b.graphfuse(slices.Concat([]string{"embed"}, w.graphs, []string{"--covariates", b.sample(1e6).file("covariates")})...)
	})
}

// bySize prints a row for each job, at 100k and 1M vertices. In a job, G, H, Z
// and L stand for the network's graph, weighted graph, covariates and labels.
func (b *bench) bySize(jobs ...string) {
	header("job", "100k: solve", "whole", "memory", "1M: solve", "whole", "memory")
	for _, job := range jobs {
		cells := []string{"`" + job + "`"}
		for _, vertices := range []int{1e5, 1e6} {
			n, args := b.sample(vertices), strings.Fields(job)
			for i, arg := range args {
				if name, ok := map[string]string{"G": "edges", "H": "weighted", "Z": "covariates", "L": "labels"}[arg]; ok {
					args[i] = n.file(name)
				} else if arg == "SERIES" {
					args[i] = b.sample(vertices, "--periods=8", "--layers=1", fmt.Sprint("--edges=", 3*vertices)).file("edges")
				}
			}
			m := b.graphfuse(append(args, "--format", "npy")...)
			cells = append(cells, seconds(m.Seconds.Solve), seconds(m.wall), megabytes(m.memory))
		}
		row(cells...)
	}
}

func (b *bench) methods() {
	var jobs []string
	for _, method := range []string{
		"joint", "separate", "aligned", "mase", "omnibus", "mds", "centroid", "centroid --combine product", "centroid --combine difference",
		"centroid --subgraph ego --rounds 1", "joint --two-mode", "correspondence",
	} {
		jobs = append(jobs, "embed G H --dim 16 --method "+method)
	}
	b.bySize(jobs...)

	header("omnibus, 100k vertices", "solve", "memory")
	for _, graphs := range []int{2, 4, 8, 16} {
		series := b.sample(1e5, fmt.Sprint("--periods=", graphs), "--layers=1").file("edges")
		m := b.graphfuse("embed", series, "--time", "time", "--window", "1", "--method", "omnibus", "--dim", "16", "--format", "npy")
		row(fmt.Sprint(graphs, " graphs"), seconds(m.Seconds.Solve), megabytes(m.memory))
	}
}

func (b *bench) commands() {
	b.bySize("embed G H", "embed G H --report", "embed G H --views", "cluster G H", "similar G H --to 7", "predict G H --labels L --target group",
		"rank G H", "links G --top 1000", "changes SERIES --time time --window 1")
}
