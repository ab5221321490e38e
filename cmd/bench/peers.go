//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

//go:embed peers.py
var driver string

type peer struct{ action, module, name string }

var (
	arpack      = peer{"arpack", "scipy", "SciPy ARPACK, tuned"}
	propack     = peer{"propack", "scipy", "SciPy PROPACK, tuned"}
	scikitLearn = peer{"scikit-learn", "sklearn", "scikit-learn `randomized_svd`"}
	graspologic = peer{"graspologic", "graspologic", "graspologic `select_svd`"}
	sparkSVD    = peer{"spark", "pyspark", "Spark `computeSVD`"}
)

// python returns the first interpreter that has a module, or "".
func (b *bench) python(module string) string {
	for _, python := range b.pythons {
		if exec.Command(python, "-c", fmt.Sprintf("import importlib.util, sys; sys.exit(not importlib.util.find_spec(%q))", module)).Run() == nil {
			return python
		}
	}
	return ""
}

func (b *bench) drive(python, action string, w workload) measurement {
	return measure(exec.Command(python, slices.Concat([]string{"-c", driver, action}, w.args(), []string{"--out", b.out()})...))
}

// verified replaces a run's own account of its accuracy with SciPy's, from the files that it wrote.
func (b *bench) verified(m measurement, w workload) measurement {
	python := b.python("scipy")
	if python == "" {
		check(fmt.Errorf("none of %v has SciPy: see docs/performance.md", b.pythons))
	}
	checked := b.drive(python, "verify", w)
	m.Residual, m.Total = checked.Residual, checked.Total
	return m
}

// race prints graphfuse's row and each peer's. A peer's whole run leaves out Python's start.
func (b *bench) race(w workload, ours measurement, peers ...peer) {
	describe := func(name string, m measurement, whole float64) {
		row(w.name, name, seconds(m.Seconds.Solve), ratio(m.Seconds.Solve, ours.Seconds.Solve), seconds(whole), ratio(whole, ours.wall),
			megabytes(m.memory), fmt.Sprintf("%.0e", m.Residual), fmt.Sprintf("%.2f%%", max(0, 100*(1-m.Total/ours.Total))))
		w.name = ""
	}
	describe("graphfuse", ours, ours.wall)
	for _, p := range peers {
		python := b.python(p.module)
		if python == "" {
			row("", p.name, "not installed")
			continue
		}
		check(os.RemoveAll(b.out()))
		m := b.verified(b.drive(python, p.action, w), w)
		describe(p.name, m, m.Seconds.Read+m.Seconds.Solve+m.Seconds.Write)
	}
}

func raceHeader() {
	header("work", "solver", "solve", "over ours", "file to file", "over ours", "peak memory", "residual", "Σσ short by")
}

func (b *bench) peers() {
	small, large := b.sample(1e5).layers(), b.sample(1e6).layers()
	workloads := []workload{
		b.headline(),
		{"100k vertices, two graphs, d = 32", small, "none", 32},
		{"1M vertices, one graph, degree scale, d = 16", large[:1], "degree", 16},
		{"100k vertices, one graph, d = 128", small[:1], "none", 128},
		{"100k vertices, one graph, degree scale, d = 32: into the noise", small[:1], "degree", 32},
	}
	if b.real != "" {
		workloads = append(workloads, workload{"given graph, degree scale, d = 32", []string{b.real}, "degree", 32}, workload{"given graph, d = 128", []string{b.real}, "none", 128})
	}
	raceHeader()
	for i, w := range workloads {
		peers := []peer{arpack}
		if i == 0 {
			peers = append(peers, propack, scikitLearn, graspologic)
		}
		b.race(w, b.verified(best(func() measurement { return b.embed(w) }), w), peers...)
	}
}

// spark sets two worker processes against Spark on the same cores, whose tolerance is fixed at 1e-10.
func (b *bench) spark() {
	w := b.headline()
	raceHeader()
	strict, _ := b.onCluster(w, 2, 1e-10)
	b.race(workload{name: "the same at Spark's tolerance"}, b.verified(strict, w))
	ours, _ := b.onCluster(w, 2, 1e-4)
	b.race(w, b.verified(ours, w), sparkSVD)
}
