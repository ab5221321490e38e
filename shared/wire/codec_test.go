package wire

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

var malformed = map[string][]byte{
	"empty":            {},
	"huge array":       []byte("\x81\xa6graphs\xdd\xff\xff\xff\xff"),
	"huge map":         []byte("\xdf\xff\xff\xff\xff"),
	"huge bytes":       []byte("\xc6\xff\xff\xff\xff"),
	"huge string":      []byte("\xdb\xff\xff\xff\xffa"),
	"huge extension":   []byte("\xc9\xff\xff\xff\xff\x01"),
	"deep":             append(bytes.Repeat([]byte{0x91}, 100_000), 0),
	"cut number":       {0xcb, 0},
	"unused code":      {0xc1},
	"two values":       {1, 2},
	"lengths that add": []byte("\x93\x93\x93\x01\x02\x03"),
}

func TestUnmarshalRefusesBeforeAllocating(t *testing.T) {
	for name, data := range malformed {
		var value any
		if err := Unmarshal(data, &value); err == nil || value != nil {
			t.Errorf("%s: got %v and %v, want only an error", name, value, err)
		}
	}
}

func TestUnmarshalTakesEveryKindOfValue(t *testing.T) {
	want := map[string]any{
		"nil": nil, "flag": true, "small": int8(-3), "large": uint64(1 << 60), "single": float32(1.5), "double": 0.1,
		"text": string(make([]byte, 70_000)), "bytes": []byte{1, 2}, "list": make([]any, 70_000), "map": map[string]any{"": "x"},
	}
	data, err := msgpack.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got map[string]any
	if err := Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the value changed on its way: %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, data := range malformed {
		f.Add(data[:min(len(data), 100)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var value any
		if Unmarshal(data, &value) != nil {
			return
		}
		if again, err := msgpack.Marshal(value); err != nil || len(again) > 9*len(data) {
			t.Errorf("%d bytes grew to %d: %v", len(data), len(again), err)
		}
	})
}
