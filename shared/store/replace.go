package store

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/job"
)

// The files that any result may hold without listing them.
const (
	SummaryFile = job.SummaryFile
	ReportFile  = "report.html"
)

const (
	// stagingPrefix starts the name of whatever a store makes on the way to a result.
	stagingPrefix = ".graphfuse-"
	// replacingFile stands in for the summary while a store without atomic renames swaps results.
	replacingFile = stagingPrefix + "replacing.json"

	maxManifestBytes = 256 << 20
)

// manifest is the part of a summary that says which files are the result's own.
type manifest struct {
	Format int      `json:"format"`
	Files  []string `json:"files"`
}

// CheckReplaceable fails unless the folder at uri, which holds the named files,
// is empty or holds an earlier result and nothing else.
func CheckReplaceable(uri string, names []string, open func(name string) (io.ReadCloser, error)) error {
	own := []string{".DS_Store"} // the macOS Finder leaves this wherever it looks
	for _, name := range []string{SummaryFile, replacingFile} {
		if !slices.Contains(names, name) {
			continue
		}
		listed, err := readManifest(name, open)
		if err != nil {
			return err
		}
		if listed.Format > 0 && listed.Files != nil {
			own = slices.Concat(own, listed.Files, []string{SummaryFile, ReportFile})
		}
	}
	for _, name := range names {
		if !slices.Contains(own, name) && !strings.HasPrefix(name, stagingPrefix) {
			return job.Errorf(job.InvalidJob, "%s holds %s, which is no part of a graphfuse result: give --out a new or empty folder", uri, name)
		}
	}
	return nil
}

// readManifest returns an empty manifest for a file that is none.
func readManifest(name string, open func(name string) (io.ReadCloser, error)) (listed manifest, err error) {
	file, err := open(name)
	if err != nil {
		return listed, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxManifestBytes))
	if json.Unmarshal(data, &listed) != nil {
		return manifest{}, err
	}
	return listed, err
}
