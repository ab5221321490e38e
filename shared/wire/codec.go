package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// MaxDepth bounds the nesting of a MessagePack value.
const MaxDepth = 32

// Unmarshal decodes one MessagePack value. It first checks that every declared
// length fits in data, because the decoder allocates whatever is declared.
func Unmarshal(data []byte, into any) error {
	reader := bytes.NewReader(data)
	err := scanner{reader, msgpack.NewDecoder(reader)}.value(MaxDepth)
	if err == nil && reader.Len() > 0 {
		err = errors.New("bytes follow the value")
	}
	if err == nil {
		err = msgpack.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("malformed MessagePack: %w", err)
	}
	return nil
}

// scanner steps over values without allocating. The decoder reads straight
// from the reader, since that is an [io.ByteScanner].
type scanner struct {
	reader  *bytes.Reader
	decoder *msgpack.Decoder
}

func (s scanner) value(depth int) error {
	if depth == 0 {
		return fmt.Errorf("nested over %d deep", MaxDepth)
	}
	children, length, err := s.head()
	if err != nil {
		return err
	}
	if max(children, length) > s.reader.Len() {
		return fmt.Errorf("a length of %d is declared with %d bytes left", max(children, length), s.reader.Len())
	}
	_, err = s.reader.Seek(int64(length), io.SeekCurrent)
	for ; children > 0 && err == nil; children-- {
		err = s.value(depth - 1)
	}
	return err
}

// head reads the start of a value, and returns how many values or bytes complete it.
func (s scanner) head() (children, length int, err error) {
	code, err := s.decoder.PeekCode()
	switch {
	case err != nil:
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		children, err = s.decoder.DecodeArrayLen()
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		children, err = s.decoder.DecodeMapLen()
		children *= 2
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		length, err = s.decoder.DecodeBytesLen()
	case msgpcode.IsExt(code):
		err = errors.New("extension types are not used")
	default:
		err = s.decoder.Skip()
	}
	return children, length, err
}
