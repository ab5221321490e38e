package deploy

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"go.yaml.in/yaml/v3"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

var composeVariable = regexp.MustCompile(`\$\{(\w+):\?[^}]*\}`)

func TestCompose(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2*time.Minute)
	env := map[string]string{"NATS_SERVICE_PASSWORD": s.secret(), "NATS_SUBMITTER_PASSWORD": s.secret(), "OWNER": "1:1", "DATA": s.sample(100, 4)}
	text := composeVariable.ReplaceAllStringFunc(string(must(os.ReadFile("compose.yaml"))), func(match string) string {
		return need(env, composeVariable.FindStringSubmatch(match)[1])
	})
	var compose struct {
		Services map[string]struct {
			Image            string
			Command, Volumes []string
			Environment      map[string]string
		}
	}
	must(0, yaml.Unmarshal([]byte(text), &compose))
	running := map[string]*process{}
	for name, service := range compose.Services {
		program := map[bool]string{true: "graphfuse", false: "nats-server"}[service.Image == "graphfuse"]
		c := container{host: name, command: append([]string{program}, service.Command...), env: service.Environment, mounts: map[string]string{}}
		for _, volume := range service.Volumes {
			parts := strings.Split(volume, ":")
			if c.mounts[parts[1]] = t.TempDir(); strings.Contains(parts[0], "/") {
				c.mounts[parts[1]] = must(filepath.Abs(parts[0]))
			}
		}
		running[name] = s.start(c)
	}
	running["coordinator"].awaitLog("coordinator ready")
	s.expectAccounts(env["DATA"], env["NATS_SERVICE_PASSWORD"], env["NATS_SUBMITTER_PASSWORD"])
}

func TestSystemd(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2*time.Minute)
	service, submitter, data := s.secret(), s.secret(), s.sample(100, 4)
	files := map[string]map[string]string{
		"/etc/graphfuse/nats.env":      {"NATS_SERVICE_PASSWORD": service, "NATS_SUBMITTER_PASSWORD": submitter},
		"/etc/graphfuse/graphfuse.env": login("service", service),
	}
	var last *process
	for _, name := range []string{"nats", "worker", "coordinator"} {
		unit := assignments(strings.Split(string(must(os.ReadFile("systemd/graphfuse-"+name+".service"))), "\n"))
		last = s.start(container{host: name, command: strings.Fields(unit["ExecStart"]), env: files[unit["EnvironmentFile"]], mounts: map[string]string{
			"/etc/graphfuse": must(filepath.Abs("nats")), "/srv/graphfuse": data, "/var": t.TempDir(),
		}})
	}
	last.awaitLog("coordinator ready")
	s.submitPaths(login("submitter", submitter), data)
}

func login(user, password string) map[string]string {
	return map[string]string{"GRAPHFUSE_NATS": "nats://nats:4222", "GRAPHFUSE_NATS_USER": user, "GRAPHFUSE_NATS_PASSWORD": password}
}

func (s *site) submitPaths(env map[string]string, data string) {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "job.yaml")
	must(0, os.WriteFile(file, []byte("{id: first, graphs: edges.csv, dim: 4, out: result}"), 0o600))
	s.graphfuse(0, env, "jobs", "submit", file, "--wait")
	must(os.Stat(filepath.Join(data, "result", "embedding.csv")))
}

// expectAccounts checks that submitters can run jobs and follow them, and can do nothing else.
func (s *site) expectAccounts(data, service, submitter string) {
	t, url := s.t, s.address("nats")+":4222"
	for _, access := range []wire.Access{{URL: url}, {URL: url, User: "service"}, {URL: url, User: "service", Password: submitter}} {
		if _, err := access.Dial(); job.CodeOf(err) != job.Forbidden {
			t.Errorf("user %q without its password got %v", access.User, err)
		}
	}
	refusals := make(chan error, 10)
	conn := must(wire.Access{URL: url, User: "submitter", Password: submitter}.Dial(nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err })))
	defer conn.Close()
	events := must(conn.SubscribeSync(wire.EventsPrefix + "first"))
	must(0, conn.Flush())
	s.submitPaths(login("submitter", submitter), data)
	must(events.NextMsgWithContext(s.ctx))

	const record = "$KV.graphfuse-jobs.first"
	must(0, errors.Join(conn.PublishRequest(wire.JobsPrefix+"list", record, nil), conn.Publish(record, nil)))
	select {
	case err := <-refusals:
		if !errors.Is(err, nats.ErrPermissionViolation) {
			t.Error(err)
		}
	case <-s.ctx.Done():
		t.Error("a write to a record was not refused")
	}
	local := []string{"embed", filepath.Join(data, "edges.csv"), "--out", filepath.Join(t.TempDir(), "result")}
	if output := s.graphfuse(2, login("submitter", submitter), local...); !strings.Contains(output, "s3://") {
		t.Errorf("an upload was refused with no remedy: %s", output)
	}
	s.graphfuse(2, login("submitter", submitter), "worker")
	s.graphfuse(0, login("service", service), local...)
	if output := s.graphfuse(0, login("submitter", submitter), "jobs", "status", "first"); !strings.Contains(output, `"succeeded"`) {
		t.Errorf("the record now reads %s", output)
	}
}
