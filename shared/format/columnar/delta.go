package columnar

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/delta"
)

// deltaStream is the header of a run of DELTA_BINARY_PACKED numbers, and the bytes after that header.
type deltaStream struct {
	block, parts, count uint64
	body                []byte
}

func readDelta(data []byte) deltaStream {
	var header [4]uint64 // the last is the first value
	for i := range header {
		var n int
		header[i], n = binary.Uvarint(data)
		data = data[n:]
	}
	return deltaStream{header[0], header[1], header[2], data}
}

// claim is the most numbers that the decoder makes room for.
func (s deltaStream) claim() uint64 { return max(s.block, s.parts, s.count) }

// rest returns the bytes after the stream. A block is its least delta, each part's bit width, and the parts.
func (s deltaStream) rest() []byte {
	data, perPart := s.body, max(1, s.block/s.parts)
	for done := uint64(1); done < s.count; {
		_, n := binary.Uvarint(data)
		widths := data[n:][:s.parts]
		data = data[n+len(widths):]
		for _, width := range widths {
			if done < s.count {
				data, done = data[min(perPart*uint64(width)/8, uint64(len(data))):], done+perPart
			}
		}
	}
	return data
}

// sharedBytes returns the bytes that a DELTA_BYTE_ARRAY page's strings repeat from
// the one before. They take no room in the file, so they can far outgrow it.
func sharedBytes(data []byte) (total int64, err error) {
	prefixes, err := new(delta.BinaryPackedEncoding).DecodeInt32(nil, data)
	for _, length := range prefixes {
		total += int64(max(0, length))
	}
	return total, err
}
