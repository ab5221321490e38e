package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/report"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
	"github.com/graphfuse/graphfuse/shared/wire"
)

// transfer moves one job's files between this machine and the object store.
type transfer struct {
	Client
	id      string
	js      jetstream.JetStream
	objects *store.Objects
	inputs  string            // the bucket of uploads, once it is made
	report  bool              // draw the page here, so that it shows this machine's paths
	remote  map[string]string // by path on this machine: the address that the service sees
}

func (c Client) transfer(id string) (*transfer, error) {
	js, err := jetstream.New(c.Conn)
	return &transfer{Client: c, id: id, js: js, objects: store.NewObjects(js, c.Timing.Retry), remote: map[string]string{}}, err
}

func isPath(address string) bool { return address != "" && job.Scheme(address) == "" }

// Run runs a job whose paths are on this machine: it uploads those that the job
// reads, waits, and downloads the result. The job is cancelled if ctx ends.
func (c Client) Run(ctx context.Context, j job.Job) (*result.Summary, error) {
	named := j.ID != ""
	j.ID = cmp.Or(j.ID, wire.NewName())
	t, err := c.transfer(j.ID)
	if err == nil && slices.ContainsFunc(append(j.Addresses(), j.Out), isPath) {
		err = t.checkAccount(ctx)
	}
	if err != nil {
		return nil, err
	}
	var folder store.Staged
	out := j.Out
	if isPath(out) {
		if folder, err = (store.Local{}).Stage(ctx, out); err != nil {
			return nil, err
		}
		defer folder.Discard()
		j.Out, j.Report, t.remote[out], t.report = "", false, keptResult(j.ID), j.Report
	}
	status, err := t.complete(ctx, j)
	if err != nil {
		return nil, &job.Error{Code: job.CodeOf(err), Message: t.localNames(plain).Replace(err.Error())}
	}
	if folder == nil {
		return t.summary(ctx, status)
	}
	summary, err := t.download(ctx, status, out, folder)
	if err != nil {
		return nil, fmt.Errorf("%w; the result is kept: graphfuse jobs fetch %s --out FOLDER", err, j.ID)
	}
	if !named { // nobody will ask for it again
		_ = deleteBucket(ctx, t.js, c.Timing, ownBucket(j.ID, forResult)) // else it goes with the job's record
	}
	return summary, nil
}

// Fetch copies the result of a job that has succeeded to out.
func (c Client) Fetch(ctx context.Context, id, out string) (*result.Summary, error) {
	status, err := c.Status(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case status.State != Succeeded:
		return nil, fmt.Errorf("job %s has no result: it is %s", id, status.State)
	case job.Scheme(status.Out) == "":
		return nil, job.Errorf(job.InvalidJob, "job %s has no result to fetch: its out is %q, under the coordinator's --data-root", id, status.Out)
	}
	t, err := c.transfer(id)
	if err == nil && job.Scheme(status.Out) == "nats" {
		err = t.checkAccount(ctx)
	}
	if err != nil {
		return nil, err
	}
	folder, err := store.Default().Stage(ctx, out)
	if err != nil {
		return nil, err
	}
	defer folder.Discard()
	return t.download(ctx, status, out, folder)
}

func (t *transfer) checkAccount(ctx context.Context) error {
	ctx, cancel := t.Timing.Request(ctx)
	defer cancel()
	if _, err := t.js.AccountInfo(ctx); errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		return job.Errorf(job.Forbidden, "local files travel through JetStream, which this NATS account lacks: use s3:// addresses, or the operator's credentials")
	}
	return nil
}

// complete takes the job from its upload to its success.
func (t *transfer) complete(ctx context.Context, j job.Job) (Status, error) {
	var err error
	j = j.MapAddresses(func(address string) string {
		if isPath(address) && t.remote[address] == "" && err == nil {
			t.remote[address], err = t.upload(ctx, address)
		}
		return cmp.Or(t.remote[address], address)
	})
	var status Status
	if err == nil {
		status, err = t.Submit(ctx, j)
	}
	if err != nil && t.inputs != "" {
		_ = deleteBucket(context.WithoutCancel(ctx), t.js, t.Timing, t.inputs) // else the sweep does
	}
	if err == nil {
		status, err = t.Wait(ctx, j.ID)
	}
	if ctx.Err() != nil {
		last, cancel := t.Timing.Request(context.WithoutCancel(ctx))
		defer cancel()
		_, _ = t.Cancel(last, j.ID) // the interrupt is what to report
	}
	return status, cmp.Or(err, status.Err())
}

// upload stores a file or folder under a name that ends like its path, so that it is read and named alike.
func (t *transfer) upload(ctx context.Context, local string) (string, error) {
	files, err := store.Local{}.List(ctx, local)
	if err != nil {
		return "", err
	}
	if t.inputs == "" {
		t.inputs = ownBucket(t.id, forInputs+wire.NewName())
		if err := makeBucket(ctx, t.js, wire.Settings{Timing: t.Timing, Replicas: wire.ReplicasOn(t.Conn, t.Replicas)}, t.id, t.inputs); err != nil {
			return "", err
		}
	}
	remote := fmt.Sprintf("nats://%s/%d%s", t.inputs, len(t.remote), path.Clean("/"+filepath.ToSlash(local)))
	if len(files) == 0 {
		return remote, t.put(ctx, local, remote)
	}
	for _, file := range files {
		inner, err := filepath.Rel(local, file)
		if err == nil {
			err = t.put(ctx, file, job.Join(remote, filepath.ToSlash(inner)))
		}
		if err != nil {
			return "", err
		}
	}
	return remote, nil
}

func (t *transfer) put(ctx context.Context, local, remote string) error {
	return t.objects.Put(ctx, remote, copier(ctx, store.Local{}, local))
}

func copier(ctx context.Context, source store.Source, uri string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, _, err := source.Open(ctx, uri)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

func (t *transfer) source() store.Source {
	router := store.Default()
	router["nats"] = t.objects
	return router
}

func plain(text string) string { return text }

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

// localNames turns the service's addresses back into the user's paths.
func (t *transfer) localNames(spell func(string) string) *strings.Replacer {
	var pairs []string
	for local, remote := range t.remote {
		if remote != "" {
			pairs = append(pairs, spell(remote), spell(local))
		}
	}
	return strings.NewReplacer(pairs...)
}

// summary returns a finished job's summary, in the user's own paths.
func (t *transfer) summary(ctx context.Context, status Status) (*result.Summary, error) {
	text := []byte(status.Summary)
	if text == nil && status.Out == "" {
		return nil, job.Errorf(job.InvalidJob, "the summary is too large for a message: add --out")
	}
	if text == nil {
		stored, err := result.ReadSummary(ctx, t.source(), status.Out)
		if err != nil {
			return nil, err
		}
		if text, err = json.Marshal(stored); err != nil {
			return nil, err
		}
	}
	summary := new(result.Summary)
	return summary, json.Unmarshal([]byte(t.localNames(inJSON).Replace(string(text))), summary)
}

func (t *transfer) download(ctx context.Context, status Status, out string, folder store.Staged) (*result.Summary, error) {
	status.Summary = nil // a later job may have replaced the files that it describes
	summary, err := t.summary(ctx, status)
	if err != nil {
		return nil, err
	}
	for _, name := range summary.Files {
		file := result.File{Name: name, Write: copier(ctx, t.source(), job.Join(status.Out, name))}
		switch {
		case name != filepath.Base(name) || !filepath.IsLocal(name):
			return nil, job.Errorf(job.BadInput, "%s lists the file %q, which is no part of a result", status.Out, name)
		case name == store.SummaryFile:
			continue
		case name == "job.yaml" && len(t.remote) > 0:
			file.Write = t.localJob(file.Write, out)
		}
		if err := file.Save(ctx, folder); err != nil {
			return nil, err
		}
	}
	if t.report {
		summary.Job.Report, summary.Files = true, append(summary.Files, store.ReportFile)
		page := report.Folder{Summary: summary, Open: folder.Open, Inputs: t.source()}
		if err := (result.File{Name: store.ReportFile, Write: func(w io.Writer) error { return page.Write(ctx, w) }}).Save(ctx, folder); err != nil {
			return nil, err
		}
	}
	if err := (result.File{Name: store.SummaryFile, Write: summary.WriteJSON}).Save(ctx, folder); err != nil {
		return nil, err
	}
	return summary, folder.Commit(ctx)
}

// localJob rewrites the job file that tune leaves, so that it runs from its new folder.
func (t *transfer) localJob(original func(io.Writer) error, folder string) func(io.Writer) error {
	return func(w io.Writer) error {
		var text strings.Builder
		if err := original(&text); err != nil {
			return err
		}
		j, err := job.Parse([]byte(text.String()))
		if err != nil {
			return err
		}
		names := t.localNames(plain)
		j = j.MapAddresses(names.Replace)
		j.Out = names.Replace(j.Out)
		data, err := j.YAML(folder)
		if err != nil {
			return err
		}
		return result.Bytes(data)(w)
	}
}
