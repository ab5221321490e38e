package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Objects is the JetStream object store, with addresses nats://bucket/object.
type Objects struct {
	js    jetstream.JetStream
	retry func(context.Context, func(context.Context) error) error
}

// NewObjects returns the store of a NATS account. Retry bounds each request, and repeats it a few times.
func NewObjects(js jetstream.JetStream, retry func(context.Context, func(context.Context) error) error) *Objects {
	return &Objects{js, retry}
}

// SplitObjectAddress returns the parts of nats://bucket/object.
func SplitObjectAddress(uri string) (bucket, object string) {
	bucket, object, _ = strings.Cut(strings.TrimPrefix(uri, "nats://"), "/")
	return bucket, object
}

func (o *Objects) locate(ctx context.Context, uri string) (b *bucket, object string, err error) {
	b = &bucket{Objects: o}
	b.name, object = SplitObjectAddress(uri)
	if valid, _ := regexp.MatchString(`^[A-Za-z0-9_-]{1,200}$`, b.name); !valid || len(object) > 1024 {
		return nil, "", job.Errorf(job.InvalidJob, "%.200s is no address of an object: write nats://bucket/object", uri)
	}
	err = b.do(ctx, func(ctx context.Context) (err error) {
		if b.stream, err = o.js.Stream(ctx, "OBJ_"+b.name); errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil
		}
		return err
	})
	if err == nil && b.stream == nil {
		err = job.Errorf(job.BadInput, "%s: there is no bucket %s: check the address, or make it with: nats object add %[2]s", uri, b.name)
	}
	return b, object, err
}

// folderOf returns the prefix of the objects in a folder.
func folderOf(object string) string {
	if object == "" {
		return ""
	}
	return strings.TrimSuffix(object, "/") + "/"
}

// Open implements [Source].
func (o *Objects) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return nil, 0, err
	}
	if object == "" {
		return nil, 0, job.Errorf(job.BadInput, "%s names no object: write nats://bucket/object", uri)
	}
	return b.open(ctx, object)
}

// List implements [Source].
func (o *Objects) List(ctx context.Context, uri string) ([]string, error) {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return nil, err
	}
	if exists, err := b.exists(ctx, object); exists || err != nil {
		return nil, err
	}
	names, err := b.names(ctx, folderOf(object))
	if err == nil && len(names) == 0 {
		return nil, job.Errorf(job.BadInput, "%s does not exist: check the address", uri)
	}
	for i, name := range names {
		names[i] = job.Join(uri, name)
	}
	return names, err
}

func (b *bucket) exists(ctx context.Context, object string) (bool, error) {
	if object == "" {
		return false, nil
	}
	info, err := b.info(ctx, object)
	return info != nil, err
}

// Put stores an object under a name that is not in use. It appears once write has returned nil.
func (o *Objects) Put(ctx context.Context, uri string, write func(io.Writer) error) error {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return err
	}
	w := b.create(ctx, object, rand.Text())
	if err = write(w); err == nil {
		return w.Close()
	}
	_ = b.purge(ctx, b.chunkSubject(w.info.NUID)) // the write's failure is the one to report
	return err
}

// Remove deletes an object, if it exists.
func (o *Objects) Remove(ctx context.Context, uri string) error {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return err
	}
	return b.remove(ctx, object)
}

// stagedChunks are objects under a hidden prefix, which are renamed into place.
type stagedChunks struct {
	bucket              *bucket
	uri, folder, hidden string
	names               []string
	committing          bool
}

// Stage implements [Store].
func (o *Objects) Stage(ctx context.Context, uri string) (Staged, error) {
	b, object, err := o.locate(ctx, uri)
	if err != nil {
		return nil, err
	}
	if exists, err := b.exists(ctx, object); err != nil {
		return nil, err
	} else if exists {
		return nil, job.Errorf(job.InvalidJob, "%s is an object, and a result is a folder: give --out a new or empty prefix", uri)
	}
	s := &stagedChunks{bucket: b, uri: uri, folder: folderOf(object), hidden: stagingPrefix + rand.Text()}
	if _, err := s.earlier(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// earlier returns the files of the result that is there, and fails if there are others.
func (s *stagedChunks) earlier(ctx context.Context) ([]string, error) {
	names, err := s.bucket.names(ctx, s.folder)
	if err == nil {
		err = CheckReplaceable(s.uri, names, func(name string) (io.ReadCloser, error) {
			file, _, err := s.bucket.open(ctx, s.folder+name)
			return file, err
		})
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, stagingPrefix) }), err
}

func (s *stagedChunks) staged(name string) string { return s.folder + s.hidden + "/" + name }

// nuidPrefix starts the chunk subjects of a staging, so that a sweep finds those of an unfinished file.
func nuidPrefix(hidden string) string { return strings.TrimPrefix(hidden, stagingPrefix) }

func (s *stagedChunks) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	s.names = append(s.names, name)
	return s.bucket.create(ctx, s.staged(name), nuidPrefix(s.hidden)+rand.Text()), nil
}

func (s *stagedChunks) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return s.bucket.open(ctx, s.staged(name))
}

func (s *stagedChunks) Commit(ctx context.Context) error {
	earlier, err := s.earlier(ctx)
	if err != nil {
		return err
	}
	s.committing = true
	return commitObjects(ctx, s, earlier, s.names)
}

func (s *stagedChunks) put(ctx context.Context, name string, data []byte) error {
	object := s.bucket.create(ctx, s.folder+name, rand.Text())
	if _, err := object.Write(data); err != nil {
		return err
	}
	return object.Close()
}

func (s *stagedChunks) remove(ctx context.Context, name string) error {
	return s.bucket.remove(ctx, s.folder+name)
}

func (s *stagedChunks) reveal(ctx context.Context, name string) error {
	return s.bucket.rename(ctx, s.staged(name), s.folder+name)
}

// Discard leaves a commit that has begun, whose chunks may be the result's by now.
func (s *stagedChunks) Discard() {
	if s.committing || len(s.names) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), discardTime)
	defer cancel()
	_ = s.bucket.sweep(ctx, s.folder, s.hidden) // a service sweeps again later
}
