package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/graphfuse/graphfuse/shared/wire/wiretest"
)

// TestClusterScripts gives each script free ports, and a certificate for 127.0.0.1.
func TestClusterScripts(t *testing.T) {
	source := httptest.NewTLSServer(nil)
	source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: source.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cluster",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ADDRESS", fmt.Sprint("127.0.0.1:", wiretest.FreePort(t)))
			for name, block := range files {
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), pem.EncodeToMemory(block), 0o600); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// await COMMAND... repeats a command until it succeeds.
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				wiretest.Await(t, fmt.Sprint(args), func() bool { return ts.Exec(args[0], args[1:]...) == nil })
			},
		},
	})
}
