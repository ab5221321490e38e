package columnar

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

type column struct {
	index    int
	optional bool
	bytes    bool // its values point into their page
	text     func(text []byte, v parquet.Value) []byte
	values   parquet.ColumnChunkValueReader
}

// write makes values the batch's cells first, first+stride and so on.
func (c *column) write(b *rows.Batch, values []parquet.Value, first, stride int) {
	text := b.Text
	for i, v := range values {
		lo := len(text)
		if !v.IsNull() {
			text = c.text(text, v)
		}
		b.Cells[first+i*stride] = rows.Span{Lo: uint32(lo), Hi: uint32(len(text))}
	}
	b.Text = text
}

func columnOf(c *parquet.Column) column {
	kind := c.Type().Kind()
	made := column{index: c.Index(), optional: c.Optional(), bytes: kind == parquet.Int96 || kind >= parquet.ByteArray, text: physical}
	if c.Type().LogicalType() == nil {
		return made
	}
	switch logical := c.Type().LogicalType().Value.(type) {
	case *format.IntType:
		if !logical.IsSigned {
			made.text = unsigned
		}
	case *format.DateType:
		made.text = func(text []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*24*3600, 0).UTC().AppendFormat(text, time.DateOnly)
		}
	case *format.TimestampType:
		perSecond := map[string]int64{"MILLIS": 1e3, "MICROS": 1e6}[logical.Unit.String()]
		made.text = timestamp(cmp.Or(perSecond, 1e9))
	case *format.DecimalType:
		made.text = decimal(int(logical.Scale))
	case *format.UUIDType:
		made.text = func(text []byte, v parquet.Value) []byte {
			id := append(v.Bytes(), make([]byte, 16)...)
			return fmt.Appendf(text, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
		}
	}
	return made
}

func physical(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64, parquet.Boolean:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Float:
		return rows.AppendFloat(text, float64(v.Float()))
	case parquet.Double:
		return rows.AppendFloat(text, v.Double())
	case parquet.Int96: // Spark's times: nanoseconds, then a Julian day
		const unixDay = 2440588
		t := v.Int96()
		return appendTime(text, (int64(t[2])-unixDay)*24*3600, int64(t[1])<<32|int64(t[0]))
	}
	if data := v.ByteArray(); !utf8.Valid(data) {
		return hex.AppendEncode(text, data)
	}
	return append(text, bytes.TrimSpace(v.ByteArray())...)
}

func unsigned(text []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

func timestamp(perSecond int64) func([]byte, parquet.Value) []byte {
	return func(text []byte, v parquet.Value) []byte {
		return appendTime(text, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
	}
}

func appendTime(text []byte, seconds, nanoseconds int64) []byte {
	return time.Unix(seconds, nanoseconds).UTC().AppendFormat(text, time.RFC3339Nano)
}

// decimal writes a whole number, of any physical type, with its power of ten.
func decimal(scale int) func([]byte, parquet.Value) []byte {
	return func(text []byte, v parquet.Value) []byte {
		if v.Kind() < parquet.ByteArray {
			text = physical(text, v)
		} else {
			data := v.ByteArray()
			n := new(big.Int).SetBytes(data[:min(len(data), 64)])
			if len(data) > 0 && data[0] >= 0x80 { // two's complement
				n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*min(len(data), 64))))
			}
			text = n.Append(text, 10)
		}
		if scale == 0 {
			return text
		}
		return strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
	}
}
