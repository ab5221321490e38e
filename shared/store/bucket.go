package store

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
)

// chunkBytes keeps a chunk, with its headers, under the default max_payload.
const chunkBytes = 512 << 10

// bucket is a JetStream object store, used through its stream in the layout
// that every NATS client shares: an object is chunks on $O.bucket.C.nuid, and
// a description on $O.bucket.M.name.
//
// The client library's Put and Get are not used. Put has more chunks in flight
// than a server buffers, and shows the object before they are stored; Get has
// one deadline for the whole object. Here each chunk is acknowledged, bounded
// and retried by itself.
type bucket struct {
	*Objects
	name   string
	stream jetstream.Stream
}

func (b *bucket) chunkSubject(nuid string) string { return "$O." + b.name + ".C." + nuid }

func (b *bucket) infoSubject(object string) string {
	return "$O." + b.name + ".M." + base64.URLEncoding.EncodeToString([]byte(object))
}

// do retries a request to JetStream.
func (b *bucket) do(ctx context.Context, request func(context.Context) error) error {
	if err := b.retry(ctx, request); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return job.Errorf(job.Unavailable, "nats://%s: %v", b.name, err)
	}
	return nil
}

// info returns nil for an object that does not exist. It asks the stream's
// leader, since a replica may not yet have what was just written.
func (b *bucket) info(ctx context.Context, object string) (*jetstream.ObjectInfo, error) {
	request, _ := json.Marshal(map[string]string{"last_by_subj": b.infoSubject(object)})
	var answer struct {
		Message struct{ Data []byte }
		Error   *jetstream.APIError
	}
	err := b.do(ctx, func(ctx context.Context) error {
		reply, err := b.js.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET.OBJ_"+b.name, request)
		if answer.Error = nil; err == nil {
			err = json.Unmarshal(reply.Data, &answer)
		}
		if answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
			return answer.Error
		}
		return err
	})
	var info jetstream.ObjectInfo
	if err != nil || json.Unmarshal(answer.Message.Data, &info) != nil || info.Deleted {
		return nil, err
	}
	return &info, nil
}

// describe makes an object appear, in place of any other of its name.
func (b *bucket) describe(ctx context.Context, info *jetstream.ObjectInfo) error {
	data, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return b.publish(ctx, b.infoSubject(info.Name), jetstream.MsgRollup, jetstream.MsgRollupSubject, data)
}

func (b *bucket) publish(ctx context.Context, subject, header, value string, data []byte) error {
	return b.do(ctx, func(ctx context.Context) error {
		_, err := b.js.PublishMsg(ctx, &nats.Msg{Subject: subject, Header: nats.Header{header: {value}}, Data: data})
		return err
	})
}

func (b *bucket) purge(ctx context.Context, subject string) error {
	return b.do(ctx, func(ctx context.Context) error { return b.stream.Purge(ctx, jetstream.WithPurgeSubject(subject)) })
}

func (b *bucket) remove(ctx context.Context, object string) error {
	info, err := b.info(ctx, object)
	if info == nil {
		return err
	}
	if err := b.purge(ctx, b.infoSubject(object)); err != nil || info.NUID == "" {
		return err
	}
	return b.purge(ctx, b.chunkSubject(info.NUID))
}

func (b *bucket) rename(ctx context.Context, from, to string) error {
	info, err := b.info(ctx, from)
	if err != nil {
		return err
	}
	if info == nil {
		return job.Errorf(job.Unavailable, "nats://%s/%s was removed", b.name, from)
	}
	info.Name = to
	if err := b.describe(ctx, info); err != nil {
		return err
	}
	return b.purge(ctx, b.infoSubject(from))
}

// tokens returns the last tokens of the stream's subjects under a prefix.
func (b *bucket) tokens(ctx context.Context, prefix string) (tokens []string, err error) {
	var state jetstream.StreamState
	err = b.do(ctx, func(ctx context.Context) error {
		// A handle of its own, since Info writes to the one that it is called on.
		stream, err := b.js.Stream(ctx, "OBJ_"+b.name)
		if err != nil {
			return err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
		if err == nil {
			state = info.State
		}
		return err
	})
	for subject := range state.Subjects {
		tokens = append(tokens, strings.TrimPrefix(subject, prefix))
	}
	return tokens, err
}

// names lists the objects that start with a prefix, without it.
func (b *bucket) names(ctx context.Context, prefix string) (names []string, err error) {
	tokens, err := b.tokens(ctx, b.infoSubject(""))
	for _, token := range tokens {
		object, _ := base64.URLEncoding.DecodeString(token)
		if name, under := strings.CutPrefix(string(object), prefix); under {
			if info, err := b.info(ctx, string(object)); err != nil {
				return nil, err
			} else if info != nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names, err
}

// chunkWriter writes an object, which appears when it is closed.
type chunkWriter struct {
	ctx    context.Context
	bucket *bucket
	info   jetstream.ObjectInfo
	digest hash.Hash
	chunk  []byte
	err    error
}

func (b *bucket) create(ctx context.Context, object, nuid string) *chunkWriter {
	meta := jetstream.ObjectMeta{Name: object, Opts: &jetstream.ObjectMetaOptions{ChunkSize: chunkBytes}}
	return &chunkWriter{ctx: ctx, bucket: b, info: jetstream.ObjectInfo{ObjectMeta: meta, Bucket: b.name, NUID: nuid}, digest: sha256.New()}
}

func (w *chunkWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && w.err == nil {
		part := min(len(data)-written, chunkBytes-len(w.chunk))
		w.chunk = append(w.chunk, data[written:written+part]...)
		if written += part; len(w.chunk) == chunkBytes {
			w.flush()
		}
	}
	return written, w.err
}

// flush gives the chunk an id, so that the server stores it once however often it is sent.
func (w *chunkWriter) flush() {
	id := w.info.NUID + "." + strconv.Itoa(int(w.info.Chunks))
	w.err = w.bucket.publish(w.ctx, w.bucket.chunkSubject(w.info.NUID), jetstream.MsgIDHeader, id, w.chunk)
	w.digest.Write(w.chunk)
	w.info.Chunks, w.info.Size, w.chunk = w.info.Chunks+1, w.info.Size+uint64(len(w.chunk)), w.chunk[:0]
}

func (w *chunkWriter) Close() error {
	if w.err == nil && len(w.chunk) > 0 {
		w.flush()
	}
	if w.err != nil {
		return w.err
	}
	w.info.Digest = jetstream.GetObjectDigestValue(w.digest)
	return w.bucket.describe(w.ctx, &w.info)
}

// chunkReader reads an object. It checks the digest before it gives out the last chunk.
type chunkReader struct {
	ctx    context.Context
	bucket *bucket
	info   *jetstream.ObjectInfo
	digest hash.Hash
	chunk  []byte
	taken  uint64 // bytes
	after  uint64 // the last chunk's sequence number
	err    error
}

func (b *bucket) open(ctx context.Context, object string) (io.ReadCloser, int64, error) {
	info, err := b.info(ctx, object)
	switch {
	case err != nil:
		return nil, 0, err
	case info == nil:
		return nil, 0, job.Errorf(job.BadInput, "nats://%s/%s does not exist: check the address", b.name, object)
	case info.Opts != nil && info.Opts.Link != nil:
		return nil, 0, job.Errorf(job.BadInput, "nats://%s/%s is a link: give the object that it points to", b.name, object)
	}
	return io.NopCloser(&chunkReader{ctx: ctx, bucket: b, info: info, digest: sha256.New()}), int64(info.Size), nil
}

func (r *chunkReader) Read(into []byte) (int, error) {
	for len(r.chunk) == 0 && r.err == nil {
		r.err = r.fetch()
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(into, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

func (r *chunkReader) fetch() error {
	if r.taken >= r.info.Size {
		return io.EOF
	}
	err := r.bucket.do(r.ctx, func(ctx context.Context) error {
		message, err := r.bucket.stream.GetMsg(ctx, r.after+1, jetstream.WithGetMsgSubject(r.bucket.chunkSubject(r.info.NUID)))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return errors.New(r.info.Name + " was replaced or has lost a part")
		} else if err == nil {
			r.chunk, r.after = message.Data, message.Sequence
		}
		return err
	})
	if err != nil {
		return err
	}
	r.digest.Write(r.chunk)
	if r.taken += uint64(len(r.chunk)); r.taken >= r.info.Size && jetstream.GetObjectDigestValue(r.digest) != r.info.Digest {
		return job.Errorf(job.BadInput, "nats://%s/%s does not match its digest: store it again", r.bucket.name, r.info.Name)
	}
	return nil
}
