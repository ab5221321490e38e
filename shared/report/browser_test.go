package report

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/graphfuse/graphfuse/shared/job"
)

// sight is what testdata/driver.html saw.
type sight struct {
	Error, Found, Tip                     string
	Charts, Clusters, Teams, Views, Cells []string
	Zoomed                                bool
	Injected, Requests                    int
}

func TestPageInABrowser(t *testing.T) {
	// A crowd of points is drawn in another way than a few.
	for _, n := range []int{200, 3000} {
		checkSight(t, browse(t, rendered(t.Context(), t, generated(t, n, job.CSV))))
	}
}

func checkSight(t *testing.T, got sight) {
	if !slices.Contains(got.Cells, markup) {
		t.Errorf("no table shows the id as it is: %q", got.Cells)
	}
	want := sight{
		Charts:   []string{"changes", "map", "views", "scree", "shares", "trials"},
		Clusters: []string{"0", "1", "2"}, Teams: []string{markup, "__proto__"}, Views: []string{"calls", markup},
		Found: "1 found", Tip: markup + "\ncluster: ", Zoomed: true,
	}
	got.Cells, got.Tip = nil, got.Tip[:min(len(got.Tip), len(want.Tip))]
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// browse opens a page under the driver in headless Chromium, which can resolve no host but this test's.
func browse(t *testing.T, page []byte) sight {
	browser, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("GRAPHFUSE_TEST_BROWSER") != "required" {
		t.Skip("chromium is not on the PATH")
	}
	seen, routes := make(chan sight, 1), http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("testdata")))
	routes.HandleFunc("/report.html", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	routes.HandleFunc("/seen", func(_ http.ResponseWriter, r *http.Request) {
		var s sight
		if err := json.NewDecoder(r.Body).Decode(&s); err != nil {
			s.Error = err.Error()
		}
		seen <- s
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	// The browser's helpers may write here after it has gone, which t.TempDir would take for a failure.
	profile, err := os.MkdirTemp("", "graphfuse-browser")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--no-proxy-server",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=1300,3200", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	command := exec.CommandContext(ctx, browser, append(flags, server.URL+"/driver.html")...)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 5*time.Second
	exited := make(chan []byte, 1)
	go func() {
		output, _ := command.CombinedOutput()
		exited <- output
	}()
	select {
	case s := <-seen:
		stop()
		<-exited
		return s
	case output := <-exited:
		t.Fatalf("the browser ended with nothing to tell:\n%s", output)
		return sight{}
	}
}
