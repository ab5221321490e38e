package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// workload is the part of a Kubernetes object that decides what its container runs.
type workload struct {
	Spec struct {
		Template    struct{ Spec podSpec }
		JobTemplate *workload `yaml:"jobTemplate"`
	}
}

type reference struct{ Name, Key string }

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

type podSpec struct {
	Containers []struct {
		Command, Args []string
		EnvFrom       []map[string]reference `yaml:"envFrom"`
		Env           []struct {
			Name, Value string
			From        struct {
				Secret reference `yaml:"secretKeyRef"`
				Field  struct {
					Path string `yaml:"fieldPath"`
				} `yaml:"fieldRef"`
			} `yaml:"valueFrom"`
		}
		Ports []struct {
			Name   string
			Number int `yaml:"containerPort"`
		}
		Liveness  probe `yaml:"livenessProbe"`
		Readiness probe `yaml:"readinessProbe"`
		Mounts    []struct {
			Name string
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
	Volumes []struct {
		Name      string
		ConfigMap reference `yaml:"configMap"`
	}
}

func readPodSpec(path string) podSpec {
	file := must(os.Open(filepath.Join("../k8s", path)))
	defer file.Close()
	for decoder := yaml.NewDecoder(file); ; {
		var w workload
		if err := decoder.Decode(&w); errors.Is(err, io.EOF) {
			panic(path + " runs nothing")
		} else if err != nil {
			panic(err)
		}
		if spec := cmp.Or(w.Spec.JobTemplate, &w).Spec.Template.Spec; len(spec.Containers) == 1 {
			return spec
		}
	}
}

// namespace plays the kubelet.
type namespace struct {
	*site
	values map[string]map[string]string // the secrets, and the config maps of literals
	paths  map[string][]string          // the config maps of files
}

func newNamespace(s *site) *namespace {
	n := &namespace{site: s, values: map[string]map[string]string{}, paths: map[string][]string{}}
	for _, path := range append(must(filepath.Glob("../k8s/*/kustomization.yaml")), "nats/kustomization.yaml") {
		var k struct {
			Maps []struct {
				Name            string
				Files, Literals []string
			} `yaml:"configMapGenerator"`
		}
		must(0, yaml.Unmarshal(must(os.ReadFile(path)), &k))
		for _, m := range k.Maps {
			n.values["configMapRef/"+m.Name] = assignments(m.Literals)
			for _, file := range m.Files {
				n.paths[m.Name] = append(n.paths[m.Name], filepath.Join(filepath.Dir(path), file))
			}
		}
	}
	// The secrets that the manual tells the operator to make.
	for _, name := range []string{"service", "submitter", "route", "batch"} {
		n.values["secretRef/graphfuse-"+name] = map[string]string{"password": s.secret()}
	}
	return n
}

func assignments(lines []string) map[string]string {
	values := map[string]string{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, "=")
		values[name] = value
	}
	return values
}

func need(values map[string]string, key string) string {
	if values[key] == "" {
		panic("nothing provides " + key)
	}
	return values[key]
}

var kubernetesVariable = regexp.MustCompile(`\$\(\w+\)`)

// pod returns the container of a manifest. Fields are the pod's, by their paths.
func (n *namespace) pod(manifest, host string, fields map[string]string) container {
	spec := readPodSpec(manifest)
	from, c := spec.Containers[0], container{host: host, env: map[string]string{}, mounts: map[string]string{}}
	expand := func(text string) string {
		return kubernetesVariable.ReplaceAllStringFunc(text, func(match string) string { return need(c.env, match[2:len(match)-1]) })
	}
	for _, source := range from.EnvFrom {
		for kind, ref := range source {
			maps.Copy(c.env, n.values[kind+"/"+ref.Name])
		}
	}
	for _, variable := range from.Env {
		if c.env[variable.Name] = expand(variable.Value); variable.From.Secret.Name != "" {
			c.env[variable.Name] = need(n.values["secretRef/"+variable.From.Secret.Name], variable.From.Secret.Key)
		} else if variable.From.Field.Path != "" {
			c.env[variable.Name] = need(fields, variable.From.Field.Path)
		}
	}
	if c.command = from.Command; c.command == nil {
		c.command = []string{"graphfuse"}
	}
	for _, arg := range from.Args {
		c.command = append(c.command, expand(arg))
	}
	files := map[string][]string{}
	for _, volume := range spec.Volumes {
		files[volume.Name] = n.paths[volume.ConfigMap.Name]
	}
	for _, mount := range from.Mounts {
		c.mounts[mount.Path] = n.files(c, files[mount.Name]...)
	}
	return c
}

// awaitProbes returns once a pod passes its manifest's probes.
func (n *namespace) awaitProbes(manifest, host string) {
	n.t.Helper()
	from := readPodSpec(manifest).Containers[0]
	ports := map[string]int{}
	for _, port := range from.Ports {
		ports[port.Name] = port.Number
	}
	for _, p := range []probe{from.Liveness, from.Readiness} {
		n.awaitPage(host, ports[p.Get.Port], p.Get.Path, "")
	}
}

// standing returns the containers of the standing cluster.
func (n *namespace) standing(coordinators, workers int) (pods []standingPod) {
	add := func(manifest, host, name string) {
		pods = append(pods, standingPod{manifest, n.pod(manifest, host, map[string]string{"metadata.name": name})})
	}
	for _, name := range []string{"nats-0", "nats-1", "nats-2"} {
		add("cluster/nats.yaml", name+".nats", name)
	}
	for i := range coordinators {
		add("cluster/coordinator.yaml", fmt.Sprint("coordinator-", i), "")
	}
	for i := range workers {
		add("cluster/worker.yaml", fmt.Sprint("worker-", i), "")
	}
	return pods
}

type standingPod struct {
	manifest string
	container
}
