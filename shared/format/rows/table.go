package rows

import (
	"io"
	"slices"
)

// Table is a file's rows: the first in Head, for looking at, and the rest to come.
type Table struct {
	File, Format string
	Separator    string // of delimited text
	Head         *Batch
	// Next reads the following rows into an empty batch, or returns [io.EOF].
	// It is nil if Head has them all.
	Next func(*Batch) error
	// Verify, if set, is called once every row has been read.
	Verify func() error
	// Progress says how much of the file has been read, and is nil if that is unknown.
	Progress func() float64
	// Once is set if the file cannot be opened again, like a pipe.
	Once bool
	// Closers are run by Close.
	Closers []func() error

	// Names are those of the columns, or nil. A reader sets them if its format has them.
	Names []string
	// Header says whether Names came from the first row. It is nil where the format leaves no doubt.
	Header *bool
	// MaybeHeader is set if the first row was taken as data, for want of any sign either way.
	MaybeHeader bool
	// Width is the number of columns, once it is settled.
	Width int
	// Comment holds the cells of the last comment above the rows, which may be a header.
	Comment []string
	// Categorical names the columns that hold categories, whatever they look like.
	Categorical []string
	Declared
	// Notes say what the reader left out.
	Notes []string

	steps []func(*Batch) error
}

// Direction is what a format says about its edges.
type Direction int

// The directions.
const (
	Unstated Direction = iota
	Undirected
	Directed
	IfAsymmetric // as in a matrix
)

// Declared is what a file says about its network, beside the edges.
type Declared struct {
	// Network is set when the first two columns are the edges' ends, and only a column's name makes it the weight.
	Network   bool
	Layout    string // of a table whose rows were turned into edges
	Direction Direction
	TwoMode   bool
	// Vertices and Columns list ids that exist whether or not they have an edge.
	Vertices, Columns Labels
	// Listed is set when Vertices is only a list of ids, which says nothing of their modes.
	Listed bool
	// Lone is set when a row without a target only names a vertex.
	Lone bool
}

// Ended reports whether err is the end of the input.
func Ended(err error) bool {
	return err == io.EOF //nolint:errorlint // an error that wraps it is a lost connection, and the input goes on
}

// Close releases the file.
func (t *Table) Close() {
	for _, closer := range slices.Backward(t.Closers) {
		_ = closer() // it was only read
	}
	t.Closers = nil
}

// Start reads Head from Next, and looks no further if there is nothing to read.
func (t *Table) Start() error {
	var skipped int64
	for t.Head = new(Batch); len(t.Head.Rows) == 0; {
		t.Head.Reset()
		err := t.Next(t.Head)
		if Ended(err) {
			t.Next = nil
			break
		}
		if err == nil {
			err = t.finish(t.Head)
		}
		if err != nil {
			return err
		}
		skipped += t.Head.Skipped
	}
	t.Head.Skipped = skipped
	return nil
}

func (t *Table) finish(b *Batch) error {
	if finish := b.Finish; finish != nil {
		b.Finish = nil
		if err := finish(b); err != nil {
			return err
		}
	}
	for _, step := range t.steps {
		if err := step(b); err != nil {
			return err
		}
	}
	return nil
}

// Rewrite runs step on Head now, and on each later batch as it is read, from several goroutines.
func (t *Table) Rewrite(step func(*Batch) error) error {
	t.steps = append(t.steps, step)
	return step(t.Head)
}
