package deploy

import (
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

var seaweedfs = flag.Bool("seaweedfs", false, "use SeaweedFS, from the PATH, as the S3 server")

const (
	bucket    = "networks"
	accessKey = "graphfuse"
)

// startS3 serves the manifests' bucket with a generated network in it, and makes their secret.
func (n *namespace) startS3(edges string) *minio.Client {
	env := map[string]string{"AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": n.secret(), "AWS_REGION": "us-east-1"}
	options := &minio.Options{Creds: credentials.NewStaticV4(accessKey, env["AWS_SECRET_ACCESS_KEY"], ""), Region: "us-east-1", MaxRetries: 1}
	var host string
	if *seaweedfs {
		host = n.startSeaweedFS(env["AWS_SECRET_ACCESS_KEY"])
		env["AWS_ENDPOINT_URL"], options.Transport = "http://"+host, http.DefaultTransport
	} else {
		server := httptest.NewTLSServer(gofakes3.New(s3mem.New()).Server())
		n.t.Cleanup(server.Close)
		env["AWS_ENDPOINT_URL"], env["SSL_CERT_FILE"] = server.URL, filepath.Join(n.t.TempDir(), "authority.pem")
		must(0, os.WriteFile(env["SSL_CERT_FILE"], pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
		host, options.Secure, options.Transport = server.Listener.Addr().String(), true, server.Client().Transport
	}
	n.values["secretRef/graphfuse-s3"] = env
	client := must(minio.New(host, options))
	wiretest.Await(n.t, "S3", func() bool {
		_ = client.MakeBucket(n.ctx, bucket, minio.MakeBucketOptions{}) // the upload tells
		_, err := client.FPutObject(n.ctx, bucket, "edges.csv", edges, minio.PutObjectOptions{})
		return err == nil
	})
	return client
}

func (n *namespace) startSeaweedFS(secret string) (host string) {
	folder, address := n.t.TempDir(), n.address("s3")
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, accessKey, secret)
	must(0, os.WriteFile(filepath.Join(folder, "s3.json"), []byte(identities), 0o600))
	command := exec.CommandContext(n.ctx, "weed", "server", "-dir", folder, "-ip", address, "-ip.bind", address, "-master.telemetry=false",
		"-master.volumeSizeLimitMB", "64", "-volume.max", "32", "-s3", "-s3.config", "s3.json", "-s3.port.iceberg", "0")
	command.Dir = folder
	n.launch("weed", command)
	return address + ":8333"
}
