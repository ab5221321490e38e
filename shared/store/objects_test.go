package store

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

// objectBench is a bucket on a real server. What is put behind the store's back goes through the client library.
func objectBench(t *testing.T, line *wiretest.Line) (bench, jetstream.ObjectStore) {
	servers := wiretest.Start(t, 1)
	library := must(servers.Join(nil, wire.Settings{}).JetStream.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: "nets"}))
	objects := NewObjects(servers.Join(line, wire.Settings{}).JetStream, wiretest.Timing.Retry)
	return bench{objects, "nats://nets/team", func(name, text string) { must(library.PutString(t.Context(), "team/"+name, text)) }}, library
}

func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func TestObjectsAgreeWithTheClientLibraryOnABadLine(t *testing.T) {
	t.Parallel()
	line := new(wiretest.Line)
	b, library := objectBench(t, line)
	line.Spoil(3, 0.01, 0.2)
	for _, size := range []int{0, 1, chunkBytes, 3*chunkBytes + 1} {
		want := noise(size)
		b.put("theirs", want)
		if content(b.Open(t.Context(), "nats://nets/team/theirs")) != want {
			t.Errorf("%d bytes from the library were misread", size)
		}
		check(b.publish(t.Context(), want, "ours"))
		if must(library.GetString(t.Context(), "team/out/ours")) != want {
			t.Errorf("the library misread %d bytes", size)
		}
	}
	check(library.Delete(t.Context(), "team/theirs"))
	if got := must(b.List(t.Context(), b.base)); !slices.Equal(got, []string{b.base + "/out/ours", b.base + "/out/summary.json"}) {
		t.Errorf("listed %q", got)
	}
}

func TestObjectsThatAreNotThere(t *testing.T) {
	t.Parallel()
	b, library := objectBench(t, nil)
	b.put("real", "text")
	must(library.AddLink(t.Context(), "link", must(library.GetInfo(t.Context(), "team/real"))))
	for uri, code := range map[string]job.Code{
		"nats://nets/link": job.BadInput, "nats://nets/none": job.BadInput, "nats://nets": job.BadInput, "nats://none/x": job.BadInput,
		"nats://*/team/real": job.InvalidJob, "nats://nets.>/x": job.InvalidJob, "nats:///x": job.InvalidJob,
	} {
		if _, _, err := b.Open(t.Context(), uri); job.CodeOf(err) != code {
			t.Errorf("%s: got %v, want %s", uri, err, code)
		}
	}
}

func TestNoChunkOutlivesAFailedWrite(t *testing.T) {
	t.Parallel()
	b, library := objectBench(t, nil)
	failure := errors.New("failure")
	err := b.Store.(*Objects).Put(t.Context(), b.base+"/half", func(w io.Writer) error {
		must(io.WriteString(w, noise(2*chunkBytes)))
		return failure
	})
	lost := b.stage(t.Context(), "text", "whole")
	must(io.WriteString(must(lost.Create(t.Context(), "half")), noise(2*chunkBytes)))
	check(b.Store.(Sweeper).Sweep(t.Context(), b.base+"/out", StagingName(lost)))
	if size := must(library.Status(t.Context())).Size(); size != 0 || !errors.Is(err, failure) {
		t.Errorf("%d bytes are left, after %v", size, err)
	}
}

func TestSweepRemovesOnlyItsStaging(t *testing.T) {
	folder := t.TempDir()
	root := must(NewRoot(folder))
	defer root.Close()
	objects, _ := objectBench(t, nil)
	for _, b := range []bench{{root, "team", putFile(folder + "/team")}, fakeS3(t, nil), objects} {
		check(b.publish(t.Context(), "kept", "a"))
		lost, live := b.stage(t.Context(), "lost", "a"), b.stage(t.Context(), "live", "a")
		router := Router{job.Scheme(b.base): b.Store}
		for _, name := range []string{StagingName(lost), "", "out", stagingPrefix, stagingPrefix + "x/../out"} {
			check(router.Sweep(t.Context(), b.base+"/out", name))
		}
		if got := content(b.Open(t.Context(), b.base+"/out/a")); got != "kept" {
			t.Errorf("%s holds %q", b.base, got)
		}
		check(live.Commit(t.Context()))
		live.Discard()
		b.expect(t, map[string]string{"out/a": "live", "out/summary.json": ""})
		lost.Discard()
	}
}
