package queue

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

var (
	byteOrderMark = []byte("\ufeff")
	errTooLarge   = job.Errorf(job.InvalidJob, "the request is over %d bytes: a job names its inputs, and does not hold them", maxRequestBytes)
)

// isPacked tells MessagePack from JSON, which starts with an ASCII character.
func isPacked(request []byte) bool {
	return len(request) > 0 && request[0] >= 0x80 && !bytes.HasPrefix(request, byteOrderMark)
}

// decodeRequest takes no bytes as no fields.
func decodeRequest(data []byte) (document map[string]any, err error) {
	switch {
	case len(data) > maxRequestBytes:
		return nil, errTooLarge
	case isPacked(data):
		err = wire.Unmarshal(data, &document)
	case len(data) > 0:
		err = decodeJSON(bytes.TrimPrefix(data, byteOrderMark), &document)
	}
	if err != nil {
		return nil, job.Errorf(job.InvalidJob, "a request is one JSON or MessagePack object: %v", err)
	}
	return document, nil
}

// decodeJSON keeps every digit of a number, and refuses unknown fields and trailing text.
func decodeJSON(data []byte, into any) error {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func strictly(document map[string]any, into any) error {
	data, err := json.Marshal(document)
	if err == nil {
		err = decodeJSON(data, into)
	}
	if err != nil {
		return job.Errorf(job.InvalidJob, "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// encodeReply makes MessagePack from the JSON, so that both have the same fields.
func encodeReply(reply any, packed bool) ([]byte, error) {
	data, err := json.Marshal(reply)
	if err != nil || !packed {
		return data, err
	}
	var tree any
	if err := decodeJSON(data, &tree); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.UseCompactInts(true)
	err = encoder.Encode(withNumbers(tree))
	return out.Bytes(), err
}

func withNumbers(tree any) any {
	switch node := tree.(type) {
	case json.Number:
		if whole, err := node.Int64(); err == nil {
			return whole
		}
		number, _ := node.Float64()
		return number
	case []any:
		for i, child := range node {
			node[i] = withNumbers(child)
		}
	case map[string]any:
		for key, child := range node {
			node[key] = withNumbers(child)
		}
	}
	return tree
}
