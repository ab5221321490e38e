package deploy

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/nats-io/nats-server/v2/server"
	"go.yaml.in/yaml/v3"

	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

// withBucket returns a namespace with S3, and a check that a folder there holds the result of the manifests' job.
func withBucket(t *testing.T) (n *namespace, s3 *minio.Client, expectResult func(folder string) result.Summary) {
	t.Parallel()
	n = newNamespace(newSite(t, 3*time.Minute))
	edges, direct := filepath.Join(n.sample(1500, 16), "edges.csv"), filepath.Join(t.TempDir(), "direct")
	s3 = n.startS3(edges)
	n.graphfuse(0, nil, "embed", edges, "--dim", "16", "--out", direct)
	return n, s3, func(folder string) (summary result.Summary) {
		t.Helper()
		read := func(name string) string {
			return string(must(io.ReadAll(must(s3.GetObject(n.ctx, bucket, folder+"/"+name, minio.GetObjectOptions{})))))
		}
		if read("embedding.csv") != string(must(os.ReadFile(filepath.Join(direct, "embedding.csv")))) {
			t.Errorf("%s differs from the result on one machine", folder)
		}
		text := read("summary.json")
		if slices.ContainsFunc(n.secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
			t.Errorf("the summary of %s holds a secret", folder)
		}
		must(0, json.Unmarshal([]byte(text), &summary))
		return summary
	}
}

func TestKubernetesCluster(t *testing.T) {
	n, s3, expectResult := withBucket(t)
	pods, running := n.standing(2, 2), map[string]*process{}
	const beforeWorkers = 5
	startPods := func(pods []standingPod) {
		for _, pod := range pods {
			running[pod.host] = n.start(pod.container)
		}
		for _, pod := range pods {
			n.awaitProbes(pod.manifest, pod.host)
		}
	}
	startPods(pods[:beforeWorkers])

	job := n.pod("job/job.yaml", "job", map[string]string{"metadata.labels['batch.kubernetes.io/controller-uid']": "0d5f6c1e-7b1a-4c53-9d6e-2f8a9b0c1d2e"})
	evicted := n.start(job)
	n.awaitPage("coordinator-0", 8080, "/metrics", "graphfuse_queue_depth 1")
	n.awaitLag(1)
	evicted.stop().expectExit(1)
	startPods(pods[beforeWorkers:])
	n.start(job).expectExit(0)
	expectResult("results/job")
	n.awaitLag(0)

	nightly := func(name string) container {
		return n.pod("cronjob/cronjob.yaml", "job", map[string]string{"metadata.labels['batch.kubernetes.io/job-name']": name})
	}
	n.start(nightly("graphfuse-nightly-30000000")).expectExit(0)
	expectResult("results/graphfuse-nightly-30000000")
	n.graphfuse(2, job.env, "embed", "s3://networks/edges.csv", "--out", "s3://elsewhere/result")
	must(0, s3.RemoveObject(n.ctx, bucket, "edges.csv", minio.RemoveObjectOptions{}))
	if _, err := s3.StatObject(n.ctx, bucket, "edges.csv", minio.StatObjectOptions{}); err == nil {
		t.Fatal("the S3 server still has the input that was removed")
	}
	n.start(nightly("graphfuse-nightly-30001440")).expectExit(2)

	var keys []string
	for object := range s3.ListObjectsIter(n.ctx, bucket, minio.ListObjectsOptions{Recursive: true}) {
		if !strings.HasSuffix(object.Key, "/") { // SeaweedFS lists a folder for a while after it is emptied
			keys = append(keys, object.Key)
		}
	}
	if len(keys) != 4 {
		t.Errorf("the bucket holds %q, not two results of two files", keys)
	}
	for _, host := range []string{"coordinator-0", "worker-0"} {
		running[host].stop().expectExit(0)
	}
}

// awaitLag reads the queue's length where the autoscaler's manifest says it is.
func (n *namespace) awaitLag(want int) {
	n.t.Helper()
	var scaler struct {
		Spec struct {
			Triggers []struct{ Metadata map[string]string }
		}
	}
	must(0, yaml.Unmarshal(must(os.ReadFile("../k8s/autoscale/scaler.yaml")), &scaler))
	names := scaler.Spec.Triggers[0].Metadata
	wiretest.Await(n.t, fmt.Sprint("a lag of ", want), func() bool {
		var page server.JSInfo
		body, err := n.get("nats-0.nats", 8222, "/jsz?consumers=true&acc="+names["account"])
		if err != nil || json.Unmarshal([]byte(body), &page) != nil || len(page.AccountDetails) != 1 {
			return false
		}
		return slices.ContainsFunc(page.AccountDetails[0].Streams, func(stream server.StreamDetail) bool {
			return stream.Name == names["stream"] && slices.ContainsFunc(stream.Consumer, func(c *server.ConsumerInfo) bool {
				return c.Name == names["consumer"] && int(c.NumPending)+c.NumAckPending == want
			})
		})
	})
}

func TestKubernetesBatch(t *testing.T) {
	n, _, expectResult := withBucket(t)
	pod := func(index int) container {
		return n.pod("batch/batch.yaml", fmt.Sprintf("graphfuse-batch-%d.graphfuse-batch", index),
			map[string]string{"metadata.annotations['batch.kubernetes.io/job-completion-index']": fmt.Sprint(index)})
	}
	worker := n.start(pod(2))
	first := n.start(pod(0))
	n.start(pod(1))
	first.expectExit(0)
	if summary := expectResult("results/batch"); summary.Workers != 2 {
		t.Errorf("%d workers took part", summary.Workers)
	}
	worker.stop().expectExit(1)

	refused := pod(0)
	maps.Copy(refused.env, map[string]string{"GRAPHFUSE_ALLOW": "s3://elsewhere", "GRAPHFUSE_PATIENCE": "1ms"})
	n.start(refused).expectExit(2)
}
