package matrix

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// npz reads the arrays of an archive, and keeps the first error.
type npz struct {
	file    string
	archive fs.FS
	err     error
}

func (z *npz) open(name string, read func(*array) error) {
	if z.err != nil {
		return
	}
	in, err := z.archive.Open(name + ".npy")
	if err != nil {
		z.err = rows.Errorf(z.file, "it has no array %q: give a matrix that scipy.sparse.save_npz wrote", name)
		return
	}
	defer in.Close()
	a, err := openArray(z.file, in)
	if z.err = err; err == nil {
		z.err = read(a)
	}
}

func numbers[T int32 | int64 | float64](z *npz, name string, most float64) (values []T) {
	z.open(name, func(a *array) error {
		wrong := false
		err := a.each(func(_ int, x float64) {
			values, wrong = append(values, T(x)), wrong || !math.IsInf(most, 1) && (x < 0 || x > most)
		})
		if wrong {
			return rows.Errorf(z.file, "array %q has a value outside 0 to %.0f", name, most)
		}
		return err
	})
	return values
}

// NPZ reads a sparse matrix in SciPy's CSR, CSC or COO form. Size is that of the stored file, or −1.
func NPZ(file string, archive fs.FS, size int64) (*rows.Table, error) {
	z, form := &npz{file: file, archive: archive}, ""
	z.open("format", func(a *array) error {
		text, err := io.ReadAll(io.LimitReader(a.in, 64))
		form = string(bytes.ReplaceAll(text, []byte{0}, nil)) // it may be UTF-32
		return err
	})
	shape := numbers[int64](z, "shape", 1<<62)
	if z.err == nil && (len(shape) != 2 || !slices.Contains([]string{"csr", "csc", "coo"}, form)) {
		return nil, rows.Errorf(file, "a %s array of %d dimensions is not supported: save a matrix's .tocsr()", rows.Quote(form), len(shape))
	}
	if z.err != nil {
		return nil, z.err
	}
	if err := rows.CheckClaim(file, slices.Max(shape), size); err != nil {
		return nil, err
	}
	n, d := int(shape[0]), int(shape[1])
	e := &rows.Entries{Weight: numbers[float64](z, "data", math.Inf(1))}
	switch form {
	case "coo":
		e.Row, e.Column = numbers[int32](z, "row", float64(n-1)), numbers[int32](z, "col", float64(d-1))
	case "csr":
		e.Row, e.Column = z.expand(n, len(e.Weight)), numbers[int32](z, "indices", float64(d-1))
	case "csc":
		e.Column, e.Row = z.expand(d, len(e.Weight)), numbers[int32](z, "indices", float64(n-1))
	}
	if z.err != nil || len(e.Row) != len(e.Weight) || len(e.Column) != len(e.Weight) {
		return nil, cmp.Or(z.err, rows.Errorf(file, "its indices and values differ in number: save it again"))
	}
	return table(e, file, "npz", n, d), nil
}

// expand returns the row of each entry of a compressed matrix.
func (z *npz) expand(n, entries int) []int32 {
	starts := numbers[int64](z, "indptr", float64(entries))
	if len(starts) != n+1 || starts[0] != 0 || !slices.IsSorted(starts) {
		z.err = cmp.Or(z.err, rows.Errorf(z.file, "its array indptr does not fit its shape: save it again"))
		return nil
	}
	expanded := make([]int32, 0, entries)
	for i, end := range starts[1:] {
		for int64(len(expanded)) < end {
			expanded = append(expanded, int32(i))
		}
	}
	return expanded
}
