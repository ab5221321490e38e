package report

import (
	"context"
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
	"github.com/graphfuse/graphfuse/shared/store"
)

var (
	//go:embed page.html
	layoutText string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
	//go:embed echarts/echarts.min.js
	library string
	//go:embed echarts/NOTICE
	notice string
	//go:embed echarts/LICENSE-zrender
	zrenderLicence string
)

// Folder is a result to draw.
type Folder struct {
	Summary *result.Summary
	// Open opens one of the result's files, by name.
	Open func(ctx context.Context, name string) (io.ReadCloser, int64, error)
	// Inputs opens the job's covariates, which colour the points.
	Inputs store.Source
}

// Saved returns the result that is stored at an address.
func Saved(ctx context.Context, source store.Source, uri string) (Folder, error) {
	summary, err := result.ReadSummary(ctx, source, uri)
	return Folder{Summary: summary, Inputs: source, Open: func(ctx context.Context, name string) (io.ReadCloser, int64, error) {
		return source.Open(ctx, job.Join(uri, name))
	}}, err
}

// page is what the template shows.
type page struct {
	*result.Summary
	Command  string
	Listings []listing
	Charts   charts

	Style           template.CSS
	Library, Script template.JS
	Policy, Credits string
}

// charts is what the script draws.
type charts struct {
	Map     *scatter       `json:"map,omitempty"`
	Scree   []float64      `json:"scree,omitempty"`
	Dim     int            `json:"dim,omitempty"`
	Shares  []result.Share `json:"shares,omitempty"`
	Changes *listing       `json:"changes,omitempty"`
	Trials  *listing       `json:"trials,omitempty"`
}

// Write writes the page.
func (f Folder) Write(ctx context.Context, w io.Writer) error {
	ctx = progress.With(ctx, nil)
	p := &page{
		Summary: f.Summary, Command: f.Summary.Job.Command(),
		Style: template.CSS(style), Library: template.JS(library), Script: template.JS(script),
		Policy:  fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src %s %s", digest(library), digest(script)),
		Credits: notice + "\nZRender\n" + zrenderLicence,
	}
	if err := p.addTables(ctx, f); err != nil {
		return err
	}
	if s := f.Summary.Spectrum; s != nil {
		p.Charts.Scree, p.Charts.Dim, p.Charts.Shares = s.Values, len(s.Values), s.Shares
		if len(s.Scree) > len(s.Values) {
			p.Charts.Scree = s.Scree
		}
	}
	var err error
	if p.Charts.Map, err = f.scatter(ctx, p.Listings); err != nil {
		return err
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"count": count, "short": short}).Parse(layoutText)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// count writes a whole number with its thousands apart.
func count(n any) string {
	text := fmt.Sprint(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// short writes a number to four significant digits.
func short(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }
