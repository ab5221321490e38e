package matrix

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// array is an npy stream whose header has been read.
type array struct {
	file    string
	in      *bufio.Reader
	shape   []int
	count   int
	fortran bool
	kind    string // such as <f4
}

func openArray(file string, in io.Reader) (*array, error) {
	a := &array{file: file, in: bufio.NewReader(in), count: 1}
	// The library allocates whatever length a version 2 header claims.
	if start, _ := a.in.Peek(12); len(start) == 12 && start[6] > 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<16 {
		return nil, rows.Errorf(file, "the array's header is longer than the limit of 64 KiB")
	}
	r, err := npy.NewReader(a.in)
	if err != nil {
		return nil, err
	}
	a.shape, a.fortran, a.kind = r.Header.Descr.Shape, r.Header.Descr.Fortran, strings.Trim(r.Header.Descr.Type, `'"`)
	for _, n := range a.shape {
		if n < 0 || float64(a.count)*float64(n) > 1<<40 {
			return nil, rows.Errorf(file, "it claims an array of shape %v, past the limit of 2^40 numbers", a.shape)
		}
		a.count *= n
	}
	return a, nil
}

// decoders turn the little-endian bytes of each type into a number.
var decoders = map[string]func(uint64) float64{
	"f8": math.Float64frombits,
	"f4": func(w uint64) float64 { return float64(math.Float32frombits(uint32(w))) },
	"i8": func(w uint64) float64 { return float64(int64(w)) },
	"i4": func(w uint64) float64 { return float64(int32(w)) },
	"i2": func(w uint64) float64 { return float64(int16(w)) },
	"i1": func(w uint64) float64 { return float64(int8(w)) },
	"u8": func(w uint64) float64 { return float64(w) },
	"u4": func(w uint64) float64 { return float64(uint32(w)) },
	"u2": func(w uint64) float64 { return float64(uint16(w)) },
	"u1": func(w uint64) float64 { return float64(uint8(w)) },
	"b1": func(w uint64) float64 { return float64(uint8(w)) },
}

// each calls use on every number as it is read, so that a false shape allocates nothing.
func (a *array) each(use func(k int, x float64)) error {
	decode := decoders[strings.TrimLeft(a.kind, "<>|=")]
	if decode == nil {
		return rows.Errorf(a.file, "arrays of type %s are not supported: save whole numbers, float32 or float64", rows.Quote(a.kind))
	}
	size, buffer := int(a.kind[len(a.kind)-1]-'0'), make([]byte, 32<<10+8)
	for k := 0; k < a.count; {
		n := min(a.count-k, (len(buffer)-8)/size)
		if _, err := io.ReadFull(a.in, buffer[:n*size]); err != nil {
			return err
		}
		for at := 0; at < n*size; at, k = at+size, k+1 {
			if a.kind[0] == '>' {
				slices.Reverse(buffer[at : at+size])
			}
			x := decode(binary.LittleEndian.Uint64(buffer[at:]))
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return rows.Errorf(a.file, "number %d of the array is %v: replace it with a finite one", k+1, x)
			}
			use(k, x)
		}
	}
	_, err := io.Copy(io.Discard, a.in) // a checksum is verified at the end
	return err
}

// cells calls use on each number of a two-dimensional array.
func (a *array) cells(size int64, use func(row, column int, x float64)) error {
	if len(a.shape) != 2 {
		return rows.Errorf(a.file, "the array has shape %v, and a matrix needs two dimensions", a.shape)
	}
	if err := rows.CheckClaim(a.file, int64(max(a.shape[0], a.shape[1])), size); err != nil {
		return err
	}
	return a.each(func(k int, x float64) {
		if a.fortran {
			use(k%a.shape[0], k/a.shape[0], x)
		} else {
			use(k/a.shape[1], k%a.shape[1], x)
		}
	})
}

// NPY reads a dense array as a matrix. Size is that of the stored file, or −1.
func NPY(file string, in io.Reader, size int64) (*rows.Table, error) {
	a, err := openArray(file, in)
	if err != nil {
		return nil, err
	}
	var e rows.Entries
	if err := a.cells(size, e.Add); err != nil {
		return nil, err
	}
	return table(&e, file, "npy", a.shape[0], a.shape[1]), nil
}

func table(e *rows.Entries, file, format string, n, d int) *rows.Table {
	e.Rows, e.Columns = rows.Counting(0, n), rows.Counting(0, d)
	return e.Table(file, format, n != d)
}

// Dense reads an array of n rows of d numbers, row by row. Size is that of the stored file, or −1.
func Dense(file string, in io.Reader, size int64) (n, d int, values []float64, err error) {
	a, err := openArray(file, in)
	if err != nil {
		return 0, 0, nil, err
	}
	if len(a.shape) != 2 || a.count == 0 {
		return 0, 0, nil, rows.Errorf(file, "the array has shape %v, and vectors need rows and columns", a.shape)
	}
	values = make([]float64, 0, min(int64(a.count), max(size/4, 0)))
	if err := a.each(func(_ int, x float64) { values = append(values, x) }); err != nil {
		return 0, 0, nil, err
	}
	if n, d = a.shape[0], a.shape[1]; a.fortran {
		for k, x := range slices.Clone(values) {
			values[k%n*d+k/n] = x
		}
	}
	return n, d, values, nil
}
