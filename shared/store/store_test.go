package store

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/graphfuse/graphfuse/shared/job"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// bench is a store, a folder in it, and a way to save a file there behind its back.
type bench struct {
	Store
	base string
	put  func(name, text string)
}

func putFile(folder string) func(name, text string) {
	return func(name, text string) {
		check(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		check(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
}

// fakeS3 serves a bucket on loopback. Intercept may answer a request in its place.
func fakeS3(t *testing.T, intercept func(http.ResponseWriter, *http.Request) bool) bench {
	backend := s3mem.New()
	check(backend.CreateBucket("nets"))
	handler := gofakes3.New(backend).Server()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil || !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{"AWS_ENDPOINT_URL_S3": server.URL, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1"} {
		t.Setenv(name, value)
	}
	s := &S3{[]string{"s3://nets/team"}, sync.OnceValues(func() (*minio.Client, error) { return connectS3(server.Client().Transport) })}
	return bench{s, "s3://nets/team", func(name, text string) {
		must(backend.PutObject("nets", "team/"+name, map[string]string{"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}, strings.NewReader(text), int64(len(text)), nil))
	}}
}

func eachStore(t *testing.T, test func(*testing.T, bench)) {
	t.Run("local", func(t *testing.T) {
		folder := t.TempDir()
		test(t, bench{Default(), folder, putFile(folder)})
	})
	t.Run("root", func(t *testing.T) {
		folder := t.TempDir()
		root := must(NewRoot(folder))
		defer root.Close()
		test(t, bench{root, "team", putFile(filepath.Join(folder, "team"))})
	})
	t.Run("s3", func(t *testing.T) { test(t, fakeS3(t, nil)) })
	t.Run("nats", func(t *testing.T) {
		b, _ := objectBench(t, nil)
		test(t, b)
	})
}

// stage writes a result whose files each hold text.
func (b bench) stage(ctx context.Context, text string, names ...string) Staged {
	staged := must(b.Stage(ctx, job.Join(b.base, "out")))
	files := map[string]string{SummaryFile: string(must(json.Marshal(manifest{1, names})))}
	for _, name := range names {
		files[name] = text
	}
	for name, content := range files {
		w := must(staged.Create(ctx, name))
		must(io.WriteString(w, content))
		check(w.Close())
	}
	return staged
}

func (b bench) publish(ctx context.Context, text string, names ...string) error {
	staged := b.stage(ctx, text, names...)
	defer staged.Discard()
	return staged.Commit(ctx)
}

func content(file io.ReadCloser, _ int64, err error) string {
	check(err)
	defer file.Close()
	return string(must(io.ReadAll(file)))
}

// expect checks every file in the store, hidden ones included. A summary's text is not compared.
func (b bench) expect(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, uri := range must(b.List(t.Context(), b.base)) {
		name := filepath.ToSlash(uri[len(b.base)+1:])
		if got[name] = ""; path.Base(name) != SummaryFile {
			got[name] = content(b.Open(t.Context(), uri))
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the store holds %q, want %q", got, want)
	}
}

func TestReading(t *testing.T) {
	eachStore(t, func(t *testing.T, b bench) {
		ctx := t.Context()
		for _, name := range []string{"parts/b", "parts/day=1/a", "parts-old/c"} {
			b.put(name, "0123")
		}
		want := []string{job.Join(b.base, "parts/b"), job.Join(b.base, "parts/day=1/a")}
		if got := must(b.List(ctx, job.Join(b.base, "parts"))); !slices.Equal(got, want) {
			t.Errorf("listed %q, want %q", got, want)
		}
		if got := must(b.List(ctx, want[0])); got != nil {
			t.Errorf("a file lists %q", got)
		}
		file, size, err := b.Open(ctx, want[0])
		check(err)
		defer file.Close()
		reader, canSeek := io.Reader(file), !strings.HasPrefix(b.base, "nats:")
		if canSeek {
			reader = io.NewSectionReader(file.(io.ReaderAt), 0, size)
		}
		if text := must(io.ReadAll(reader)); size != 4 || string(text) != "0123" {
			t.Errorf("read %q, of size %d", text, size)
		}
		_, _, openErr := b.Open(ctx, job.Join(b.base, "absent"))
		_, listErr := b.List(ctx, job.Join(b.base, "absent"))
		if job.CodeOf(openErr) != job.BadInput || job.CodeOf(listErr) != job.BadInput {
			t.Errorf("a missing file gives %v and %v", openErr, listErr)
		}
	})
}

func TestResultIsWholeOrAbsent(t *testing.T) {
	eachStore(t, func(t *testing.T, b bench) {
		ctx := t.Context()
		check(b.publish(ctx, "old", "a.csv", "b.csv"))
		b.put("out/"+ReportFile, "page")
		old := map[string]string{"out/a.csv": "old", "out/b.csv": "old", "out/report.html": "page", "out/summary.json": ""}

		abandoned := b.stage(ctx, "lost", "a.csv")
		if got := content(abandoned.Open(ctx, "a.csv")); got != "lost" {
			t.Errorf("read back %q", got)
		}
		stopped, stop := context.WithCancel(ctx)
		stop()
		if abandoned.Commit(stopped) == nil {
			t.Error("an interrupted run was published")
		}
		abandoned.Discard()
		b.expect(t, old)

		check(b.publish(ctx, "new", "a.csv", "c.csv"))
		b.expect(t, map[string]string{"out/a.csv": "new", "out/c.csv": "new", "out/summary.json": ""})
	})
}

func TestOnlyAResultIsReplaced(t *testing.T) {
	eachStore(t, func(t *testing.T, b bench) {
		ctx := t.Context()
		check(b.publish(ctx, "old", "a.csv"))
		late := b.stage(ctx, "new", "a.csv")
		b.put("out/notes.txt", "mine")
		if err := late.Commit(ctx); job.CodeOf(err) != job.InvalidJob {
			t.Errorf("a file saved during the run: %v", err)
		}
		late.Discard()
		b.expect(t, map[string]string{"out/a.csv": "old", "out/notes.txt": "mine", "out/summary.json": ""})

		b.put("file", "mine")
		b.put("bare/embedding.csv", "mine")
		b.put("other/summary.json", `{"format": 1}`)
		b.put("nested/summary.json", `{"format": 1, "files": ["a.csv"]}`)
		b.put("nested/a.csv/part", "mine")
		for _, name := range []string{"out", "file", "bare", "other", "nested"} {
			if _, err := b.Stage(ctx, job.Join(b.base, name)); job.CodeOf(err) != job.InvalidJob {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestLocalResultKeepsItsLinkAndMode(t *testing.T) {
	b := bench{Store: Local{}, base: t.TempDir()}
	elsewhere := filepath.Join(t.TempDir(), "private")
	check(os.Mkdir(elsewhere, 0o700))
	check(os.Symlink(elsewhere, filepath.Join(b.base, "out")))
	check(b.publish(t.Context(), "new", "a.csv"))
	if mode := must(os.Stat(elsewhere)).Mode().Perm(); mode != 0o700 || string(must(os.ReadFile(filepath.Join(elsewhere, "a.csv")))) != "new" {
		t.Errorf("the result is not behind the link, or has mode %v", mode)
	}
	t.Chdir(elsewhere)
	if _, err := b.Stage(t.Context(), "."); job.CodeOf(err) != job.InvalidJob {
		t.Errorf("the current folder: %v", err)
	}
}

func expectForbidden(t *testing.T, s Store, uris ...string) {
	t.Helper()
	for _, uri := range uris {
		_, _, openErr := s.Open(t.Context(), uri)
		_, listErr := s.List(t.Context(), uri)
		_, stageErr := s.Stage(t.Context(), uri)
		for _, err := range []error{openErr, listErr, stageErr} {
			if job.CodeOf(err) != job.Forbidden {
				t.Errorf("%s: %v", uri, err)
			}
		}
	}
}

func TestServicesStayInBounds(t *testing.T) {
	outer := t.TempDir()
	putFile(outer)("outside/secret", "x")
	putFile(outer)("root/inside", "x")
	check(os.Symlink(filepath.Join(outer, "outside"), filepath.Join(outer, "root", "link")))
	root := must(NewRoot(filepath.Join(outer, "root")))
	defer root.Close()
	expectForbidden(t, root, "../outside/secret", filepath.Join(outer, "outside"), "link", "link/secret", "link/new/out", "absent/../../outside")
	expectForbidden(t, fakeS3(t, nil), "s3://nets/teammate/g", "s3://nets", "s3://other/team/g", "s3://nets/team/../g")
	expectForbidden(t, Router{"s3": NewS3()}, "g.csv", "s3://nets/g", "ftp://nets/g")
}

func TestS3CommitThatFailsLeavesNoSummary(t *testing.T) {
	failing := false
	b := fakeS3(t, func(w http.ResponseWriter, r *http.Request) bool {
		refuse := failing && r.Header.Get("X-Amz-Copy-Source") != "" && strings.HasSuffix(r.URL.Path, "c.csv")
		if refuse {
			w.WriteHeader(http.StatusForbidden)
		}
		return refuse
	})
	check(b.publish(t.Context(), "old", "a.csv"))
	failing = true
	if b.publish(t.Context(), "torn", "b.csv", "c.csv") == nil {
		t.Fatal("the commit did not fail")
	}
	if _, _, err := b.Open(t.Context(), b.base+"/out/"+SummaryFile); err == nil {
		t.Error("a summary stands beside part of a result")
	}
	check(b.publish(t.Context(), "new", "d.csv"))
	b.expect(t, map[string]string{"out/d.csv": "new", "out/summary.json": ""})
}

func TestLostS3IsWorthRetrying(t *testing.T) {
	b := fakeS3(t, func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusInsufficientStorage) // one that the client does not itself retry
		return true
	})
	if _, _, err := b.Open(t.Context(), b.base+"/g"); job.CodeOf(err) != job.Unavailable {
		t.Errorf("got %v", err)
	}
}

func TestRoleIsTriedOnlyWhenAskedFor(t *testing.T) {
	hasRole := func() bool {
		return slices.ContainsFunc(credentialProviders(), func(p credentials.Provider) bool { _, ok := p.(*credentials.IAM); return ok })
	}
	for _, name := range []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_EC2_METADATA_DISABLED"} {
		t.Setenv(name, "")
	}
	if hasRole() {
		t.Error("the metadata address would be called unasked")
	}
	if t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "token"); !hasRole() {
		t.Error("a service account's role is ignored")
	}
}

func TestStalledPipeCanBeInterrupted(t *testing.T) {
	source, feed := io.Pipe()
	defer feed.Close()
	ctx, stop := context.WithCancel(t.Context())
	reader := interruptible(ctx, source)
	stop()
	if _, err := io.ReadAll(reader); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
