package columnar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

const (
	maxPageHeader = 1 << 20
	maxPage       = 1 << 30 // bytes, or values
)

var errTooMany = errors.New("a page holds more values than its header says")

// pageAudit holds each page to what its header claims, and the headers to the file's size.
// The library trusts the sizes within a page, and retries a damaged LZ4 page until memory runs out.
type pageAudit struct {
	*reader
	content       *io.SectionReader
	claimed       int64
	packed, plain []byte
	zstd          *zstd.Decoder
}

func (r *reader) auditPages(content *io.SectionReader, metadata *format.FileMetaData) (err error) {
	a := pageAudit{reader: r, content: content}
	if a.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
		return err
	}
	defer a.zstd.Close()
	for _, group := range metadata.RowGroups {
		for _, c := range r.columns {
			if err := a.chunk(&group.Columns[c.index].MetaData, c.optional); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *pageAudit) chunk(chunk *format.ColumnMetaData, optional bool) error {
	at := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	end := at + chunk.TotalCompressedSize
	if at < 0 || end < at || end > a.content.Size() {
		return errors.New("a column lies outside it")
	}
	for at < end {
		h, length, err := a.header(at, end)
		if err != nil {
			return err
		}
		at += length
		values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
		size := int64(max(h.UncompressedPageSize, values))
		if h.CompressedPageSize < 0 || h.UncompressedPageSize < 0 || at+int64(h.CompressedPageSize) > end || size > maxPage {
			return errors.New("a page lies outside its column, or is past the limit of 1 GiB")
		}
		a.claimed += 100 + size
		if err := rows.CheckExpansion(a.file, a.claimed, a.stored); err != nil {
			return err
		}
		a.packed = slices.Grow(a.packed[:0], int(h.CompressedPageSize))[:h.CompressedPageSize]
		if n, err := a.content.ReadAt(a.packed, at); n < len(a.packed) {
			return err
		}
		if err := a.page(h, chunk.Codec, optional, uint64(values)); err != nil {
			return err
		}
		at += int64(len(a.packed))
	}
	return nil
}

func (a *pageAudit) header(at, end int64) (h *format.PageHeader, length int64, err error) {
	for _, guess := range []int64{1024, maxPageHeader} {
		var data []byte
		if data, err = readAt(a.content, at, min(guess, end-at)); err != nil {
			break
		}
		h = new(format.PageHeader)
		var n int
		if n, err = decode(data, h); err == nil {
			return h, int64(n), nil
		}
	}
	return nil, 0, err
}

// page checks a.packed. An index out of range is a damaged page too, and the caller's guard says so.
func (a *pageAudit) page(h *format.PageHeader, codec format.CompressionCodec, optional bool, values uint64) (err error) {
	var levels []byte
	data, encoding := slices.Clip(a.packed), h.DataPageHeader.V.Encoding
	if v2 := h.DataPageHeaderV2.V; h.Type == format.DataPageV2 {
		data = data[v2.RepetitionLevelsByteLength:]
		levels, data, encoding = data[:v2.DefinitionLevelsByteLength], data[v2.DefinitionLevelsByteLength:], v2.Encoding
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	if data, err = a.unpack(codec, data, int(h.UncompressedPageSize)); err != nil || h.Type == format.DictionaryPage {
		return err
	}
	if h.Type == format.DataPage && optional && h.DataPageHeader.V.DefinitionLevelEncoding == format.RLE {
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels, data = data[4:end], data[end:]
	}
	count := runs(levels, 1)
	switch {
	case len(data) == 0:
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // older files have it
		count = max(count, runs(data[1:], uint64(data[0])))
	case encoding == format.RLE:
		count = max(count, runs(data[4:], 1))
	case encoding == format.DeltaBinaryPacked || encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray:
		count = max(count, readDelta(data).claim())
	}
	most := values + 1<<16 // writers pad their last run
	if count > most {
		return errTooMany
	}
	if encoding == format.DeltaByteArray && len(data) > 0 {
		return a.sharedPrefixes(data, most)
	}
	return nil
}

// sharedPrefixes checks a page of strings that are each a prefix of the one before, and a suffix.
func (a *pageAudit) sharedPrefixes(data []byte, most uint64) error {
	if suffixes := readDelta(readDelta(data).rest()); suffixes.claim() > most {
		return errTooMany
	}
	shared, err := sharedBytes(data)
	a.claimed += shared
	return cmp.Or(err, rows.CheckExpansion(a.file, a.claimed, a.stored))
}

// runs counts the values in Parquet's mix of repeated and bit-packed runs.
func runs(data []byte, bits uint64) (count uint64) {
	for len(data) > 0 {
		header, n := binary.Uvarint(data)
		if n <= 0 {
			break
		}
		values, size := min(header>>1, 1<<32), (bits+7)/8
		if header&1 != 0 {
			values, size = 8*values, values*bits
		}
		count, data = count+values, data[min(uint64(n)+size, uint64(len(data))):]
	}
	return count
}

// unpack decompresses a page of at most size bytes.
func (a *pageAudit) unpack(codec format.CompressionCodec, data []byte, size int) ([]byte, error) {
	if codec == format.Uncompressed || len(data) == 0 {
		return data, nil
	}
	a.plain = slices.Grow(a.plain[:0], size)
	plain := a.plain[:size:size]
	var stream io.Reader
	switch codec {
	case format.Snappy:
		if n, err := s2.DecodedLen(data); err != nil || n > size {
			return nil, cmp.Or(err, errTooMany)
		}
		return s2.Decode(plain, data)
	case format.Zstd:
		return a.zstd.DecodeAll(data, plain[:0])
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(data, plain)
		return plain[:max(n, 0)], err
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(data))
	case format.Gzip:
		var err error
		if stream, err = gzip.NewReader(bytes.NewReader(data)); err != nil {
			return nil, err
		}
	default:
		return nil, rows.Errorf(a.file, "its compression, %s, is not supported: save it with snappy, zstd or gzip", codec)
	}
	plain, err := io.ReadAll(io.LimitReader(stream, int64(size)+1))
	if len(plain) > size {
		return nil, errTooMany
	}
	return plain, err
}
