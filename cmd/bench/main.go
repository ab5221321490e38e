//go:build unix

// Command bench times graphfuse, alone and beside its peers, on inputs that it
// generates, and prints Markdown tables. Keep the machine otherwise idle.
//
//	bench [flags] [peers | spark | kernels | methods | commands | small | cluster | large]...
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// bench is the settings that every suite shares.
type bench struct {
	binary  string
	folder  string
	pythons []string
	real    string
}

var suites = map[string]func(*bench){
	"peers":    (*bench).peers,
	"spark":    (*bench).spark,
	"kernels":  (*bench).kernels,
	"methods":  (*bench).methods,
	"commands": (*bench).commands,
	"small":    (*bench).small,
	"cluster":  (*bench).cluster,
	"large":    (*bench).large,
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	flag.StringVar(&b.binary, "graphfuse", "bin/graphfuse", "the binary to time")
	flag.StringVar(&b.folder, "data", "bin/bench-data", "folder for the generated inputs, which are kept, and for results")
	flag.StringVar(&b.real, "graph", "", "a further input for the peers: an undirected source,target list of integers, each edge once")
	pythons := flag.String("python", "python3", "interpreters, with commas between; a peer runs on the first that has it")
	flag.Parse()
	b.pythons, b.folder = strings.Split(*pythons, ","), must(filepath.Abs(b.folder))
	check(os.MkdirAll(b.folder, 0o755))
	for _, name := range flag.Args() {
		if suites[name] == nil {
			log.Fatalf("bench: there is no suite %q", name)
		}
		fmt.Printf("\n## %s\n", name)
		suites[name](b)
	}
}

// A benchmark that fails has nothing to report, so errors end it. Deferred calls still stop its servers.
func check(err error) {
	if err != nil {
		log.Panic("bench: ", err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func header(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func seconds(s float64) string { return fmt.Sprintf("%.2f s", s) }

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

func ratio(a, b float64) string { return fmt.Sprintf("%.1f×", a/b) }
