package columnar

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// The limits on a file's metadata.
const (
	maxFooter  = 64 << 20
	maxStructs = 4 << 20
	maxDepth   = 32
	maxGroups  = 1000 // nested columns
)

// auditFooter refuses a file whose metadata claims more than it holds.
// The library allocates what is claimed, and running out of memory cannot be recovered from.
func auditFooter(file string, content *io.SectionReader) error {
	trailer, err := readAt(content, content.Size()-8, 8)
	if err != nil || string(trailer[4:]) != "PAR1" {
		return cmp.Or(err, errors.New("its footer is missing"))
	}
	size := int64(binary.LittleEndian.Uint32(trailer))
	if size > min(maxFooter, content.Size()-8) {
		return fmt.Errorf("it claims %d bytes of metadata, and the limit is %d MiB", size, maxFooter>>20)
	}
	footer, err := readAt(content, content.Size()-8-size, size)
	if err != nil {
		return err
	}
	var metadata format.FileMetaData
	if _, err := decode(footer, &metadata); err != nil {
		return err
	}
	groups := 0
	for _, element := range metadata.Schema {
		if children := element.NumChildren.V; children < 0 || int(children) > len(metadata.Schema) {
			return errors.New("its schema claims columns that it lacks")
		} else if children > 0 {
			groups++
		}
	}
	if groups > maxGroups || len(metadata.Schema) > rows.MaxColumns {
		return rows.Errorf(file, "it has more than the limit of %d columns, or of %d nested ones", rows.MaxColumns, maxGroups)
	}
	return nil
}

func readAt(content *io.SectionReader, at, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(content, at, size), data)
	return data, err
}

// decode reads a Thrift struct once it is known to hold all that it claims, and returns its length.
func decode(data []byte, into any) (int, error) {
	protocol := &thrift.CompactProtocol{}
	w := walker{protocol.NewReaderFromBytes(data), min(len(data)/2+16, maxStructs)}
	if err := w.walk(thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	return w.BytesRead(), thrift.NewDecoder(protocol.NewReaderFromBytes(data)).Decode(into)
}

type walker struct {
	thrift.Reader
	structs int // that may still come
}

func (w *walker) walk(kind thrift.Type, depth int) (err error) {
	if depth > maxDepth || w.structs < 0 {
		return errors.New("its metadata nests or repeats past the limits")
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = w.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.ReadInt64()
	case thrift.DOUBLE:
		_, err = w.ReadFloat64()
	case thrift.BINARY:
		_, err = w.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		list, err = w.ReadList()
		for i := int32(0); i < list.Size && err == nil; i++ {
			err = w.walk(list.Type, depth+1)
		}
	case thrift.STRUCT:
		w.structs--
		for err == nil {
			var field thrift.Field
			if field, err = w.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // a field's type is its truth
				err = w.walk(field.Type, depth+1)
			}
		}
	default:
		err = errors.New("its metadata is not Parquet's")
	}
	return err
}
