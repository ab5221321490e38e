package queue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/wire"
)

func (c *cluster) ask(verb string, body []byte) []byte {
	return must(c.client.Conn.RequestWithContext(c.ctx, wire.JobsPrefix+verb, body)).Data
}

func TestJobsShareTwoCoordinatorsAndTheirWorkers(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.coordinator()
	c.worker()
	c.worker()
	if got := string(c.ask(verbList, nil)); got != `{"jobs":[],"total":0}` {
		t.Errorf("an empty list is %s", got)
	}
	events := make(chan *nats.Msg, 1000)
	must(c.client.Conn.ChanSubscribe(wire.EventsPrefix+"job0", events))
	ids := []string{"job0", "job1", "job2", "job3", "job4", "job5"}
	for _, id := range ids {
		c.submit(embed(id))
	}
	for _, id := range ids {
		var summary result.Summary
		status := c.expectRight(id)
		if err := json.Unmarshal(status.Summary, &summary); err != nil || summary.Attempts != status.Attempts || summary.Traffic.Blocks != 4 {
			t.Errorf("%s has the summary %+v: %v", id, summary, err)
		}
	}
	listing := must(c.client.List(c.ctx, Filter{State: Succeeded, Limit: 2}))
	if listing.Total != len(ids) || len(listing.Jobs) != 2 || listing.Jobs[0].ID != "job5" || listing.Jobs[0].Summary != nil {
		t.Errorf("listed %+v", listing)
	}
	var states []State
	for len(states) == 0 || !states[len(states)-1].Final() {
		var status Status
		must(0, json.Unmarshal((<-events).Data, &status))
		states = append(states, status.State)
	}
	if slices.Sort(states); !slices.Equal(slices.Compact(states), []State{Queued, Running, Succeeded}) {
		t.Errorf("the events were %v", states)
	}
}

func TestTheSameIDIsTheSameJob(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.worker()
	c.submit(embed("job"))
	first := c.expectRight("job")
	respelled := `{"out": "job", "blocks": 4, "dim": "4", "id": "job", "graphs": ["data/edges.csv", "data/weighted.csv"]}`
	var again Status
	if must(0, json.Unmarshal(c.ask(verbSubmit, []byte(respelled)), &again)); !again.Finished.Equal(first.Finished) {
		t.Errorf("a repeat gave %+v", again)
	}
	other := embed("job")
	other.Dim = 3
	if _, err := c.client.Submit(c.ctx, other); job.CodeOf(err) != job.Conflict {
		t.Errorf("another document gave %v", err)
	}
}

func TestMessagePackIsAnsweredInKind(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.worker()
	document := map[string]any{"id": "packed", "graphs": []any{map[string]any{"uri": "data/edges.csv"}}, "dim": 4, "tol": 1e-3, "seed": 1<<62 + 1, "out": "packed"}
	c.ask(verbSubmit, must(msgpack.Marshal(document)))
	c.expect("packed", Succeeded)
	var reply struct {
		State   string `msgpack:"state"`
		Summary struct {
			Values []float64 `msgpack:"values"`
			Job    struct {
				Seed int64 `msgpack:"seed"`
			} `msgpack:"job"`
		} `msgpack:"summary"`
	}
	err := msgpack.Unmarshal(c.ask(verbStatus, must(msgpack.Marshal(map[string]any{"id": "packed"}))), &reply)
	if err != nil || reply.State != "succeeded" || len(reply.Summary.Values) != 4 || reply.Summary.Job.Seed != 1<<62+1 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

var badRequests = []struct {
	verb, body string
	code       job.Code
	words      string
}{
	{verbSubmit, "", job.InvalidJob, "needs a graph"},
	{verbSubmit, "null", job.InvalidJob, "needs a graph"},
	{verbSubmit, "{", job.InvalidJob, "JSON"},
	{verbSubmit, "{} {}", job.InvalidJob, "JSON"},
	{verbSubmit, "[1]", job.InvalidJob, "object"},
	{verbSubmit, `{"graphs": ["g"], "dimm": 3}`, job.InvalidJob, "dimm"},
	{verbSubmit, `{"graphs": ["g"], "id": "a.>"}`, job.InvalidJob, "letters"},
	{verbSubmit, `{"graphs": ["` + strings.Repeat("<", 100_000) + `"]}`, job.InvalidJob, "bytes"},
	{verbSubmit, `{"` + strings.Repeat("x", 200_000) + `": 1}`, job.InvalidJob, "xxx"},
	{verbSubmit, strings.Repeat(" ", 1<<20), job.InvalidJob, "bytes"},
	{verbSubmit, `{"graphs": ` + strings.Repeat("[", 100_000), job.InvalidJob, "depth"},
	{verbSubmit, "\x81\xa6graphs\xdd\xff\xff\xff\xff", job.InvalidJob, "length"},
	{verbSubmit, "\x81\xa1x" + strings.Repeat("\x91", 100_000), job.InvalidJob, "deep"},
	{verbSubmit, "\x81\xa3tol\xcb\x7f\xf8\x00\x00\x00\x00\x00\x00", job.InvalidJob, "tol"},
	{verbSubmit, "\x81\x90\x01", job.InvalidJob, "MessagePack"},
	{verbStatus, "{}", job.InvalidJob, "id"},
	{verbStatus, `{"id": "*"}`, job.InvalidJob, "letters"},
	{verbStatus, `{"id": "none", "wait": true}`, job.InvalidJob, "wait"},
	{verbStatus, "\ufeff" + `{"id": "none"}`, job.NotFound, "none"},
	{verbCancel, `{"id": "none"}`, job.NotFound, "none"},
	{verbList, `{"state": "done"}`, job.InvalidJob, "succeeded"},
	{"purge", "{}", job.InvalidJob, "submit"},
}

func TestBadRequestsGetAnError(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	for _, bad := range badRequests {
		var reply Status
		data := c.ask(bad.verb, []byte(bad.body))
		if isPacked([]byte(bad.body)) {
			decoder := msgpack.NewDecoder(bytes.NewReader(data))
			decoder.SetCustomStructTag("json")
			must(0, decoder.Decode(&reply))
		} else {
			must(0, json.Unmarshal(data, &reply))
		}
		if reply.Error == nil || reply.Error.Code != bad.code || !strings.Contains(reply.Error.Message, bad.words) {
			t.Errorf("%s %.40q: got %.200q, want %s with %q", bad.verb, bad.body, data, bad.code, bad.words)
		}
	}
	if listing := must(c.client.List(c.ctx, Filter{})); listing.Total != 0 {
		t.Errorf("stored %+v", listing)
	}
}

func FuzzSubmission(f *testing.F) {
	for _, bad := range badRequests {
		f.Add([]byte(bad.body[:min(len(bad.body), 100)]))
	}
	f.Add(must(json.Marshal(embed("job"))))
	f.Add(must(msgpack.Marshal(map[string]any{"kind": "similar", "graphs": "g", "to": []any{1, "b"}, "tol": 0.01})))
	f.Fuzz(func(t *testing.T, data []byte) {
		document, err := decodeRequest(data)
		var r *record
		if err == nil {
			r, err = newRecord(document)
		}
		if err != nil {
			if job.CodeOf(err) != job.InvalidJob {
				t.Fatalf("refused as %s: %v", job.CodeOf(err), err)
			}
			return
		}
		stored, err := job.Parse(r.Job)
		if err == nil {
			_, err = withOut(stored).Resolve()
		}
		if err != nil {
			t.Fatalf("accepted as %s, which cannot run: %v", r.Job, err)
		}
	})
}

func TestJobsStayInBounds(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	outside := filepath.Join(t.TempDir(), "outside.csv")
	must(0, os.WriteFile(outside, []byte("a,b\nb,c\n"), 0o600))
	must(0, os.Symlink(outside, c.path("link.csv")))
	addresses := []string{
		outside, must(filepath.Rel(c.root, outside)), "link.csv", "s3://bucket/key",
		"nats://graphfuse-jobs/x", keptResult("other") + "embedding.csv", "nats://" + ownBucket("other", forInputs) + "x/0",
	}
	for i, address := range addresses {
		reads, writes := embed(fmt.Sprint("reads", i)), embed(fmt.Sprint("writes", i))
		reads.Graphs[0].URI, writes.Out = address, address
		for _, j := range []job.Job{reads, writes} {
			c.submit(j)
			if status := c.expect(j.ID, Failed); status.Error.Code != job.Forbidden || status.Attempts != 1 {
				t.Errorf("%s %s: got %v", j.ID, address, status.Error)
			}
		}
	}
}

func TestRepliesNeverGoToTheServicesOwnSubjects(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.submit(job.Job{ID: "job", Kind: job.Sample, Sampling: job.Sampling{Vertices: 10}, Output: job.Output{Out: "job"}})
	c.expect("job", Succeeded)
	s := c.inside()
	requests := must(s.Control.SubscribeSync("probe"))
	must(0, s.Control.PublishRequest("probe", "$KV.graphfuse-jobs.job", nil))
	s.answer(must(requests.NextMsgWithContext(c.ctx)))
	if r, err := s.get(c.ctx, "job"); err != nil || r.State != Succeeded {
		t.Errorf("the record was overwritten: %v", err)
	}
}

func TestAnalysesRunTheirBatchesOnTheWorkers(t *testing.T) {
	c := newCluster(t)
	c.coordinator()
	c.worker()
	c.worker()
	for kind, file := range map[job.Kind]string{job.Rank: "vertices.csv", job.Links: "links.csv"} {
		j := embed(string(kind))
		j.Kind, j.Graphs, j.Blocks = kind, j.Graphs[:1], 0
		c.submit(j)
		c.expect(j.ID, Succeeded)
		c.expectSame(j, c.path(j.ID), file)
	}
}
