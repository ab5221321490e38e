package result

import (
	"io"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// FormatVersion is the version of the result folder's layout.
const FormatVersion = 1

// Result is what a job produced.
type Result struct {
	Summary   Summary
	Embedding *Embedding // nil for a job that makes none
	Tables    []Table
	Files     []File
}

// File is a file of a result that is no table, such as job.yaml.
type File struct {
	Name  string
	Write func(w io.Writer) error
}

// Summary is summary.json.
type Summary struct {
	Format int     `json:"format"`
	Job    job.Job `json:"job"`
	graph.Description
	// MemoryBytes is an inspect job's estimate of what the solve needs.
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
	*Spectrum
	Findings
	// Answer is the result in a few plain lines.
	Answer   []string `json:"answer,omitempty"`
	Seconds  Seconds  `json:"seconds"`
	Attempts int      `json:"attempts"`
	*Traffic
	// Views names the views, in the order of their file.
	Views []string `json:"views,omitempty"`
	// Files lists what the folder holds. Only a folder with nothing else in it is ever replaced.
	Files []string `json:"files,omitempty"`
}

// Seconds is the time that each phase took.
type Seconds struct {
	Read  float64 `json:"read"`
	Solve float64 `json:"solve"`
	Write float64 `json:"write"`
}

// Traffic describes a run over NATS.
type Traffic struct {
	Workers    int   `json:"workers"`
	Blocks     int   `json:"blocks"`
	Rounds     int64 `json:"rounds"`
	BytesMoved int64 `json:"bytes_moved"`
	PanelBytes int64 `json:"panel_bytes"` // the part that went from worker to worker
}

// Table is one file of a result, such as clusters.csv, column by column.
type Table struct {
	Name    string // without an extension
	Rows    int
	Columns []Column
}

// Column gives a table's cells by row. Exactly one function is set, and it is
// safe to call from several goroutines.
type Column struct {
	Name    string
	Text    func(row int) string
	Number  func(row int) float64 // NaN is an empty cell
	Integer func(row int) int64
	Flag    func(row int) bool
}
