package result

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/raw"
)

// writeNPY writes the sheet's vectors as float32, or as float64 where float32 would lose a value.
func (s sheet) writeNPY(ctx context.Context, w io.Writer) error {
	c := newChunks(ctx, s.Rows, s.vectors)
	var wide atomic.Bool
	if s.double {
		err := parallel.For(ctx, c.count(), func(thread, i int) error {
			_, _, values, err := c.read(ctx, thread, i)
			if slices.ContainsFunc(values, beyondFloat32) {
				wide.Store(true)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if wide.Load() {
		return writeArray[float64](ctx, w, c, s.shape)
	}
	return writeArray[float32](ctx, w, c, s.shape)
}

func beyondFloat32(x float64) bool {
	const smallestNormal = 0x1p-126
	return x != 0 && (math.Abs(x) < smallestNormal || math.Abs(x) > math.MaxFloat32)
}

func writeArray[T float32 | float64](ctx context.Context, w io.Writer, c *chunks, shape []int) error {
	if _, err := w.Write(npyHeader(raw.Size[T](), shape)); err != nil {
		return err
	}
	buffers := make([][]T, parallel.Threads(ctx))
	return parallel.Ordered(ctx, c.count(), func(thread, i int) (func() error, error) {
		lo, _, values, err := c.read(ctx, thread, i)
		numbers := slices.Grow(buffers[thread], len(values))[:len(values)]
		for k, x := range values {
			numbers[k] = T(x)
		}
		buffers[thread] = numbers[:0]
		progress.Report(ctx, progress.Write, float64(lo)/float64(c.n))
		return func() error { return Bytes(raw.Bytes(numbers))(w) }, err
	})
}

// npyHeader follows version 1.0 of the format, which starts the data at a multiple of 64 bytes.
func npyHeader(itemBytes int, shape []int) []byte {
	const magic = "\x93NUMPY\x01\x00"
	sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	fields := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%s), }", itemBytes, sizes)
	fields += strings.Repeat(" ", 63-(len(magic)+2+len(fields))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(fields))), fields...)
}

// lineBreaks are the characters at which Python's splitlines cuts.
const lineBreaks = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"

// CheckIDs fails if a format cannot hold the ids, which may be nil.
func CheckIDs(ctx context.Context, format string, ids *graph.IDs) error {
	if format != job.NPY || ids == nil {
		return nil
	}
	return parallel.Ranges(ctx, ids.Len(), chunkCells, func(_, lo, hi int) error {
		var text []byte
		for i := lo; i < hi; i++ {
			text = ids.Append(text[:0], i)
			unusual := slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' })
			if unusual && strings.ContainsAny(string(text), lineBreaks) {
				return job.Errorf(job.BadInput, "the id %q holds a line break, and npy results list one id a line: use --format csv or parquet", text)
			}
		}
		return nil
	})
}

func writeIDs(ctx context.Context, w io.Writer, ids *graph.IDs) error {
	if err := CheckIDs(ctx, job.NPY, ids); err != nil {
		return err
	}
	return parallel.Write(ctx, w, (ids.Len()+chunkCells-1)/chunkCells, func(_, chunk int, text []byte) ([]byte, error) {
		for i := chunk * chunkCells; i < min(ids.Len(), (chunk+1)*chunkCells); i++ {
			text = append(ids.Append(text, i), '\n')
		}
		return text, nil
	})
}
