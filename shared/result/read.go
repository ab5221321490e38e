package result

import (
	"context"
	"encoding/json"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/store"
)

// ReadSummary reads the summary.json of a result folder.
func ReadSummary(ctx context.Context, source store.Source, folder string) (*Summary, error) {
	uri := job.Join(folder, store.SummaryFile)
	file, _, err := source.Open(ctx, uri)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	summary := new(Summary)
	if err := json.NewDecoder(file).Decode(summary); job.CodeOf(err) == job.Unavailable {
		return nil, err
	} else if summary.Format > FormatVersion {
		return nil, job.Errorf(job.BadInput, "%s has format %d, which needs a later graphfuse", uri, summary.Format)
	} else if err != nil || summary.Format == 0 {
		return nil, job.Errorf(job.BadInput, "%s is not the summary of a graphfuse result: give a folder that --out wrote", uri)
	}
	return summary, nil
}
