package deploy

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/graphfuse/graphfuse/shared/wire"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// programs is the folder of graphfuse and nats-server.
var programs string

var natsServer = flag.String("nats-server", "", "path of another version of nats-server to test with")

func TestMain(m *testing.M) {
	if runtime.GOOS != "linux" {
		return // only Linux answers on all of 127.0.0.0/8
	}
	programs = must(os.MkdirTemp("", "graphfuse-deploy-"))
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-o", programs, "../cmd/graphfuse", "github.com/nats-io/nats-server/v2")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s%v", output, err))
	}
	if flag.Parse(); *natsServer != "" {
		must(0, os.WriteFile(filepath.Join(programs, "nats-server"), must(os.ReadFile(*natsServer)), 0o700))
	}
	m.Run()
}

// site stands in for a network of machines. Every host has its own address on
// loopback, so each process can listen on the port that its manifest gives.
type site struct {
	t       *testing.T
	ctx     context.Context
	network string   // the start of its addresses
	hosts   []string // a host's address ends in its place here, from 1
	secrets []string // which no log may hold
}

func newSite(t *testing.T, limit time.Duration, hosts ...string) *site {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return &site{t: t, ctx: ctx, network: fmt.Sprintf("127.%d.%d.", 1+rand.IntN(250), rand.IntN(250)), hosts: hosts}
}

func (s *site) address(host string) string {
	for i, known := range s.hosts {
		if known == host {
			return fmt.Sprint(s.network, i+1)
		}
	}
	s.hosts = append(s.hosts, host)
	return s.address(host)
}

func (s *site) secret() string {
	s.secrets = append(s.secrets, "p"+wire.NewName())
	return s.secrets[len(s.secrets)-1]
}

// container is what a manifest says to run.
type container struct {
	host    string
	command []string // the program first
	env     map[string]string
	mounts  map[string]string // by path in the container: a folder here
}

var hostAndPort = regexp.MustCompile(`[a-z][\w.-]*:[46]222`)

// translate changes the paths, host names and listening addresses in a container's text.
func (s *site) translate(c container, text string) string {
	for path, folder := range c.mounts {
		if rest, under := strings.CutPrefix(text, path); under && (rest == "" || rest[0] == '/') {
			return folder + rest
		}
	}
	text = hostAndPort.ReplaceAllStringFunc(text, func(match string) string {
		host, port, _ := net.SplitHostPort(match)
		return net.JoinHostPort(s.address(host), port)
	})
	return strings.ReplaceAll(text, "0.0.0.0", s.address(c.host))
}

// files returns a folder with copies of some files, as the container should see them.
func (s *site) files(c container, paths ...string) string {
	folder := s.t.TempDir()
	for _, path := range paths {
		must(0, os.WriteFile(filepath.Join(folder, filepath.Base(path)), []byte(s.translate(c, string(must(os.ReadFile(path))))), 0o600))
	}
	return folder
}

type process struct {
	*exec.Cmd
	site *site
	log  string
	wait func() error
}

func (s *site) start(c container) *process {
	command := exec.CommandContext(s.ctx, filepath.Join(programs, filepath.Base(c.command[0])))
	for _, arg := range c.command[1:] {
		command.Args = append(command.Args, s.translate(c, arg))
	}
	command.Env, command.Dir = []string{}, s.t.TempDir()
	for name, value := range c.env {
		command.Env = append(command.Env, name+"="+s.translate(c, value))
	}
	return s.launch(c.host, command)
}

// launch starts a command that ends with the site's context.
func (s *site) launch(name string, command *exec.Cmd) *process {
	log := must(os.Create(filepath.Join(s.t.TempDir(), "log")))
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	must(0, command.Start())
	p := &process{Cmd: command, site: s, log: log.Name(), wait: sync.OnceValue(command.Wait)}
	s.t.Cleanup(func() {
		_ = p.wait()
		output := p.output()
		for _, secret := range s.secrets {
			if strings.Contains(output, secret) {
				s.t.Errorf("%s logged a secret", name)
			}
		}
		if s.t.Failed() {
			s.t.Logf("%s ended with:\n%s", name, output[max(0, len(output)-2000):])
		}
	})
	return p
}

func (p *process) output() string { return string(must(os.ReadFile(p.log))) }

func (p *process) expectExit(want int) *process {
	p.site.t.Helper()
	if _ = p.wait(); p.ProcessState.ExitCode() != want {
		p.site.t.Fatalf("%s exited with %d, not %d:\n%s", p.Args[1], p.ProcessState.ExitCode(), want, p.output())
	}
	return p
}

func (p *process) stop() *process {
	must(0, p.Process.Signal(syscall.SIGTERM))
	return p
}

func (p *process) awaitLog(words string) {
	p.site.t.Helper()
	wiretest.Await(p.site.t, words, func() bool { return strings.Contains(p.output(), words) })
}

// graphfuse runs a command to its end.
func (s *site) graphfuse(status int, env map[string]string, args ...string) string {
	s.t.Helper()
	return s.start(container{host: "client", command: append([]string{"graphfuse"}, args...), env: env}).expectExit(status).output()
}

// sample returns a folder with a small generated network.
func (s *site) sample(vertices, groups int) string {
	folder := filepath.Join(s.t.TempDir(), "data")
	s.graphfuse(0, nil, "sample", "--vertices", fmt.Sprint(vertices), "--groups", fmt.Sprint(groups), "--out", folder)
	return folder
}

// get returns the body of a page that answers with success.
func (s *site) get(host string, port int, path string) (string, error) {
	request := must(http.NewRequestWithContext(s.ctx, http.MethodGet, fmt.Sprintf("http://%s:%d%s", s.address(host), port, path), nil))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var body strings.Builder
	if _, err = io.Copy(&body, response.Body); response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return body.String(), err
}

func (s *site) awaitPage(host string, port int, path, words string) {
	s.t.Helper()
	wiretest.Await(s.t, host+path+" to hold "+words, func() bool {
		body, err := s.get(host, port, path)
		return err == nil && strings.Contains(body, words)
	})
}
