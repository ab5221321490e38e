package result

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// groupChunks makes a row group of about four million numbers.
const groupChunks = 128

func (s sheet) writeParquet(ctx context.Context, w io.Writer) error {
	writer := parquet.NewWriter(w, s.schema())
	c := newChunks(ctx, s.Rows, s.vectors)
	groups := make([]*parquet.ConcurrentRowGroupWriter, parallel.Threads(ctx))
	err := parallel.Ordered(ctx, (c.count()+groupChunks-1)/groupChunks, func(thread, g int) (func() error, error) {
		if groups[thread] == nil {
			groups[thread] = writer.BeginRowGroup()
		}
		cells := make([]parquet.Value, c.size)
		for i := g * groupChunks; i < min(c.count(), (g+1)*groupChunks); i++ {
			lo, hi, values, err := c.read(ctx, thread, i)
			if err != nil {
				return nil, err
			}
			for k, column := range groups[thread].ColumnWriters() {
				s.fillCells(cells[:hi-lo], k, lo, values)
				if _, err := column.WriteRowValues(cells[:hi-lo]); err != nil {
					return nil, err
				}
			}
		}
		return func() error {
			progress.Report(ctx, progress.Write, float64(g*groupChunks)/float64(c.count()))
			_, err := groups[thread].Commit()
			return err
		}, nil
	})
	if err != nil {
		return err
	}
	return writer.Close()
}

// fillCells gives column k of the rows from lo, whose vectors are values.
func (s sheet) fillCells(cells []parquet.Value, k, lo int, values []float64) {
	d, axis := len(values)/len(cells), k-len(s.Columns)
	for i := range cells {
		switch {
		case axis < 0:
			cells[i] = s.Columns[k].value(lo+i, k)
		case s.double:
			cells[i] = parquet.DoubleValue(values[i*d+axis]).Level(0, 0, k)
		default:
			cells[i] = parquet.FloatValue(float32(values[i*d+axis])).Level(0, 0, k)
		}
	}
}

func (c *Column) value(row, k int) parquet.Value {
	switch {
	case c.Text != nil:
		return parquet.ByteArrayValue([]byte(c.Text(row))).Level(0, 0, k)
	case c.Integer != nil:
		return parquet.Int64Value(c.Integer(row)).Level(0, 0, k)
	case c.Flag != nil:
		return parquet.BooleanValue(c.Flag(row)).Level(0, 0, k)
	}
	if x := c.Number(row); !math.IsNaN(x) {
		return parquet.DoubleValue(x).Level(0, 1, k)
	}
	return parquet.NullValue().Level(0, 0, k)
}

func (c *Column) node() parquet.Node {
	switch {
	case c.Text != nil:
		return parquet.Compressed(parquet.Encoded(parquet.String(), &parquet.Plain), &parquet.Snappy)
	case c.Integer != nil:
		return parquet.Int(64)
	case c.Flag != nil:
		return parquet.Leaf(parquet.BooleanType)
	}
	return parquet.Optional(parquet.Leaf(parquet.DoubleType))
}

func (s sheet) schema() *parquet.Schema {
	group := orderedGroup{parquet.Group{}, s.names()}
	for k, name := range group.names {
		switch {
		case k < len(s.Columns):
			group.Group[name] = s.Columns[k].node()
		case s.double:
			group.Group[name] = parquet.Leaf(parquet.DoubleType)
		default:
			group.Group[name] = parquet.Leaf(parquet.FloatType)
		}
	}
	return parquet.NewSchema(s.Name, group)
}

// orderedGroup keeps its fields in the given order, where a [parquet.Group] sorts them by name.
type orderedGroup struct {
	parquet.Group
	names []string
}

func (g orderedGroup) Fields() []parquet.Field {
	sorted := g.Group.Fields()
	sortedNames := slices.Sorted(slices.Values(g.names))
	fields := make([]parquet.Field, len(sorted))
	for k, name := range g.names {
		i, _ := slices.BinarySearch(sortedNames, name)
		fields[k] = sorted[i]
	}
	return fields
}
