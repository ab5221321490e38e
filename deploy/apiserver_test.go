package deploy

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

var apiserver = flag.Bool("apiserver", false, "validate the manifests with etcd, kube-apiserver and kubectl from the PATH")

func TestAPIServer(t *testing.T) {
	if !*apiserver {
		t.Skip("run make test-k8s")
	}
	s := newSite(t, 5*time.Minute)
	kubectl := s.startAPIServer()
	expect := func(input string, accepted bool, args ...string) {
		t.Helper()
		if output, err := kubectl(input, args...); (err == nil) != accepted {
			t.Errorf("kubectl %s: %v\n%s", args, err, output)
		}
	}
	expect("", true, "create", "namespace", "graphfuse")
	// A workload that this standard would refuse then gives a warning.
	expect("", true, "label", "namespace", "graphfuse", "pod-security.kubernetes.io/warn=restricted")
	apply := []string{"apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"}
	for _, folder := range []string{"cluster", "job", "cronjob", "batch"} {
		manifests := must(kubectl("", "kustomize", must(filepath.Abs("../k8s/"+folder))))
		expect(manifests, true, apply...)
		expect(strings.ReplaceAll(manifests, "runAsNonRoot: true", "runAsNonRoot: false"), false, apply...)
		expect(strings.ReplaceAll(manifests, "resources:", "resource:"), false, apply...)
	}
	expect("", true, "kustomize", must(filepath.Abs("../k8s/autoscale"))) // its kind is KEDA's, which this server lacks
}

func (s *site) startAPIServer() (kubectl func(input string, args ...string) (string, error)) {
	folder, address, token := s.t.TempDir(), s.address("control"), s.secret()
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048)))})
	must(0, os.WriteFile(filepath.Join(folder, "key.pem"), key, 0o600))
	must(0, os.WriteFile(filepath.Join(folder, "tokens.csv"), []byte(token+",test,test,system:masters\n"), 0o600))
	command := func(name string, args ...string) *exec.Cmd {
		command := exec.CommandContext(s.ctx, name, args...)
		command.Dir, command.Env = folder, []string{"HOME=" + folder}
		return command
	}
	etcd, peers := "http://"+address+":2379", "http://"+address+":2380"
	s.launch("etcd", command("etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peers,
		"--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers))
	s.launch("kube-apiserver", command("kube-apiserver", "--etcd-servers", etcd, "--bind-address", address, "--advertise-address", address,
		"--endpoint-reconciler-type", "none", "--cert-dir", ".", "--token-auth-file", "tokens.csv", "--service-account-issuer", "test",
		"--service-account-key-file", "key.pem", "--service-account-signing-key-file", "key.pem", "--service-cluster-ip-range", "10.0.0.0/24"))
	kubectl = func(input string, args ...string) (string, error) {
		run := command("kubectl", append([]string{"--server", "https://" + address + ":6443", "--certificate-authority", "apiserver.crt", "--token", token}, args...)...)
		run.Stdin = strings.NewReader(input)
		output, err := run.CombinedOutput()
		return string(output), err
	}
	wiretest.Await(s.t, "the API server", func() bool {
		_, err := kubectl("", "get", "--raw", "/readyz")
		return err == nil
	})
	return kubectl
}
