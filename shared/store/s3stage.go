package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/graphfuse/graphfuse/shared/job"
)

const (
	// partBytes is the memory of an upload. S3 takes 10,000 parts, so a file may reach 320 GiB.
	partBytes = 32 << 20
	// maxCopyBytes is the most that S3 copies in one request.
	maxCopyBytes = 5 << 30
	discardTime  = 10 * time.Second
)

// stagedObjects are uploaded under a hidden prefix, and copied into place by the server.
type stagedObjects struct {
	target, hidden place
	names          []string
}

// Stage implements [Store].
func (s *S3) Stage(ctx context.Context, uri string) (Staged, error) {
	target, err := s.locate(uri)
	if err != nil {
		return nil, err
	}
	if target.isObject(ctx) {
		return nil, job.Errorf(job.InvalidJob, "%s is an object, and a result is a folder: give --out a new or empty prefix", uri)
	}
	staged := &stagedObjects{target: target, hidden: target.child(stagingPrefix + rand.Text())}
	if _, err := staged.checkTarget(ctx); err != nil {
		return nil, err
	}
	// Find out before the work whether these credentials may write.
	probe := staged.hidden.child("probe")
	if err := probe.put(ctx, []byte("\n")); err != nil {
		return nil, err
	}
	return staged, probe.remove(ctx)
}

// checkTarget returns the files of the earlier result, and fails if there are others.
func (s *stagedObjects) checkTarget(ctx context.Context) ([]string, error) {
	names, err := s.target.names(ctx)
	if err != nil {
		return nil, err
	}
	err = CheckReplaceable(s.target.String(), names, func(name string) (io.ReadCloser, error) {
		file, _, err := s.target.child(name).open(ctx)
		return file, err
	})
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, stagingPrefix) }), err
}

func (s *stagedObjects) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	s.names = append(s.names, name)
	p := s.hidden.child(name)
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		_, err := p.client.PutObject(ctx, p.bucket, p.key, reader, -1, minio.PutObjectOptions{PartSize: partBytes, ContentType: contentType(name)})
		reader.CloseWithError(p.explain(err))
		done <- p.explain(err)
	}()
	return upload{writer, done}, nil
}

func contentType(name string) string {
	return map[string]string{SummaryFile: "application/json", ReportFile: "text/html; charset=utf-8"}[name]
}

type upload struct {
	*io.PipeWriter
	done <-chan error
}

func (u upload) Close() error {
	_ = u.PipeWriter.Close() // always nil
	return <-u.done
}

func (s *stagedObjects) Open(ctx context.Context, name string) (io.ReadCloser, int64, error) {
	return s.hidden.child(name).open(ctx)
}

func (s *stagedObjects) Commit(ctx context.Context) error {
	earlier, err := s.checkTarget(ctx)
	if err == nil {
		err = commitObjects(ctx, s, earlier, s.names)
	}
	if err == nil {
		s.Discard()
	}
	return err
}

func (s *stagedObjects) put(ctx context.Context, name string, data []byte) error {
	return s.target.child(name).put(ctx, data)
}

func (s *stagedObjects) remove(ctx context.Context, name string) error {
	return s.target.child(name).remove(ctx)
}

func (s *stagedObjects) reveal(ctx context.Context, name string) error {
	return s.hidden.child(name).copyTo(ctx, s.target.child(name))
}

func (s *stagedObjects) Discard() {
	ctx, cancel := context.WithTimeout(context.Background(), discardTime)
	defer cancel()
	for _, name := range s.names {
		_ = s.hidden.child(name).remove(ctx)
	}
	s.names = nil
}

func (p place) put(ctx context.Context, data []byte) error {
	_, err := p.client.PutObject(ctx, p.bucket, p.key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	return p.explain(err)
}

func (p place) remove(ctx context.Context) error {
	return p.explain(p.client.RemoveObject(ctx, p.bucket, p.key, minio.RemoveObjectOptions{}))
}

func (p place) copyTo(ctx context.Context, target place) error {
	info, err := p.client.StatObject(ctx, p.bucket, p.key, minio.StatObjectOptions{})
	if err != nil {
		return p.explain(err)
	}
	to, from := minio.CopyDestOptions{Bucket: target.bucket, Object: target.key}, minio.CopySrcOptions{Bucket: p.bucket, Object: p.key}
	if info.Size > maxCopyBytes {
		_, err = p.client.ComposeObject(ctx, to, from)
	} else {
		_, err = p.client.CopyObject(ctx, to, from)
	}
	return target.explain(err)
}
