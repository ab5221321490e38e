package raw

import (
	"fmt"
	"unsafe"
)

// Number is an element of fixed size.
type Number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Bytes returns the memory of s, without copying it.
func Bytes[T Number](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*Size[T]())
}

// Size returns the bytes in one T.
func Size[T Number]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// Slice travels in MessagePack as one run of bytes, not element by element.
type Slice[T Number] []T

// MarshalBinary returns the slice's own memory.
func (s Slice[T]) MarshalBinary() ([]byte, error) { return Bytes(s), nil }

// UnmarshalBinary copies data. No bytes give a nil slice.
func (s *Slice[T]) UnmarshalBinary(data []byte) error {
	if len(data)%Size[T]() != 0 {
		return fmt.Errorf("raw: %d bytes are not whole numbers of %d bytes", len(data), Size[T]())
	}
	*s = nil
	if len(data) > 0 {
		*s = make([]T, len(data)/Size[T]())
		copy(Bytes(*s), data)
	}
	return nil
}

// As views the memory of s as numbers no larger than its own.
func As[T, From Number](s []From) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*Size[From]()/Size[T]())
}
