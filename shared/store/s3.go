package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/graphfuse/graphfuse/shared/job"
)

// S3 is an S3-compatible store, set up by the usual AWS_ variables on first use.
type S3 struct {
	allowed []string
	client  func() (*minio.Client, error)
}

// NewS3 returns a store that reaches only the addresses under the given
// prefixes, such as s3://bucket/team. The prefix s3:// allows all.
func NewS3(allowed ...string) *S3 {
	return &S3{allowed, sync.OnceValues(func() (*minio.Client, error) { return connectS3(nil) })}
}

// connectS3 uses the client's own transport in place of a nil one.
func connectS3(transport http.RoundTripper) (*minio.Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, job.Errorf(job.InvalidJob, "AWS_ENDPOINT_URL is not a URL: give one such as https://s3.example.com:9000")
	}
	if transport == nil {
		if transport, err = minio.DefaultTransport(endpoint.Scheme != "http"); err != nil {
			return nil, err
		}
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials(credentialProviders()),
		Secure:     endpoint.Scheme != "http",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Transport:  stallGuard{transport, stallTime},
		MaxRetries: 5,
	})
}

// credentialProviders includes a role only where the environment names one,
// since that provider otherwise calls the instance metadata address.
func credentialProviders() []credentials.Provider {
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	role := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"))
	if role != "" || strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		providers = append(providers, &credentials.IAM{})
	}
	return providers
}

// place is an object, or a folder of them.
type place struct {
	client      *minio.Client
	bucket, key string
}

func (s *S3) locate(uri string) (place, error) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(uri, "s3://"), "/")
	if bucket == "" {
		return place{}, job.Errorf(job.InvalidJob, "%s names no bucket: write s3://bucket/key", uri)
	}
	under := func(prefix string) bool { return strings.HasPrefix(job.Join(uri, ""), job.Join(prefix, "")) }
	// Some servers resolve "..", which would lead out of a prefix.
	if !slices.ContainsFunc(s.allowed, under) || slices.Contains(strings.Split(strings.ReplaceAll(key, `\`, "/"), "/"), "..") {
		return place{}, job.Errorf(job.Forbidden, "%s is not under an address that the operator gave with --allow", uri)
	}
	client, err := s.client()
	return place{client, bucket, key}, err
}

func (p place) String() string { return "s3://" + p.bucket + "/" + p.key }

// child returns a place in the folder p.
func (p place) child(name string) place {
	if p.key != "" {
		name = strings.TrimSuffix(p.key, "/") + "/" + name
	}
	return place{p.client, p.bucket, name}
}

// Open implements [Source].
func (s *S3) Open(ctx context.Context, uri string) (io.ReadCloser, int64, error) {
	p, err := s.locate(uri)
	if err != nil {
		return nil, 0, err
	}
	return p.open(ctx)
}

func (p place) open(ctx context.Context) (io.ReadCloser, int64, error) {
	object, err := p.client.GetObject(ctx, p.bucket, p.key, minio.GetObjectOptions{})
	if err != nil {
		return nil, 0, p.explain(err)
	}
	info, err := object.Stat()
	if err != nil {
		_ = object.Close()
		return nil, 0, p.explain(err)
	}
	return objectReader{object, p}, info.Size, nil
}

// objectReader tells a lost store from a bad file.
type objectReader struct {
	object *minio.Object
	place  place
}

func (r objectReader) Read(into []byte) (int, error) {
	n, err := r.object.Read(into)
	return n, r.place.explain(err)
}

func (r objectReader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.object.ReadAt(into, offset)
	return n, r.place.explain(err)
}

func (r objectReader) Close() error { return r.object.Close() }

// List implements [Source].
func (s *S3) List(ctx context.Context, uri string) ([]string, error) {
	p, err := s.locate(uri)
	if err != nil || p.isObject(ctx) {
		return nil, err
	}
	names, err := p.names(ctx)
	if err == nil && len(names) == 0 {
		return nil, job.Errorf(job.BadInput, "%s does not exist: check the address", uri)
	}
	for i, name := range names {
		names[i] = job.Join(uri, name)
	}
	return names, err
}

func (p place) isObject(ctx context.Context) bool {
	if p.key == "" || strings.HasSuffix(p.key, "/") {
		return false
	}
	info, err := p.client.StatObject(ctx, p.bucket, p.key, minio.StatObjectOptions{})
	return err == nil && info.Size > 0 // an empty object may only mark a folder
}

// names lists the objects under the folder p, by their keys from there.
func (p place) names(ctx context.Context) (names []string, err error) {
	prefix := p.child("").key
	for object := range p.client.ListObjectsIter(ctx, p.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, p.explain(object.Err)
		}
		if !strings.HasSuffix(object.Key, "/") {
			names = append(names, strings.TrimPrefix(object.Key, prefix))
		}
	}
	slices.Sort(names)
	return names, context.Cause(ctx)
}

// explain gives a failure its code and its remedy.
func (p place) explain(err error) error {
	if err == nil || err == io.EOF || errors.Is(err, context.Canceled) { //nolint:errorlint // only the bare EOF ends a stream
		return err
	}
	switch status := minio.ToErrorResponse(err).StatusCode; status {
	case http.StatusNotFound:
		return job.Errorf(job.BadInput, "%s does not exist: check the address (%v)", p, err)
	case http.StatusUnauthorized, http.StatusForbidden:
		return job.Errorf(job.Forbidden, "%s: %v: check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and what they may reach", p, err)
	case http.StatusBadRequest, http.StatusMovedPermanently:
		return job.Errorf(job.BadInput, "%s: %v: check the address and AWS_REGION", p, err)
	}
	return job.Errorf(job.Unavailable, "%s: %v", p, err)
}
