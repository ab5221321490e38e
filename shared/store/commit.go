package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

// commitTime bounds a commit, which an interrupt does not stop halfway.
const commitTime = 30 * time.Minute

// objectFolder is a result's place in a store that cannot rename a folder.
type objectFolder interface {
	put(ctx context.Context, name string, data []byte) error
	remove(ctx context.Context, name string) error
	// reveal puts a staged file in its place.
	reveal(ctx context.Context, name string) error
}

// commitObjects removes the earlier summary first and reveals the new one last,
// so a summary always stands beside its own files. In between, a marker lists
// the files of both results, so that the next run can replace what a crash left.
func commitObjects(ctx context.Context, folder objectFolder, earlier, staged []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTime)
	defer cancel()
	listing, err := json.Marshal(manifest{Format: 1, Files: slices.Concat(earlier, staged)})
	if err != nil {
		return err
	}
	if err := folder.put(ctx, replacingFile, listing); err != nil {
		return err
	}
	for _, name := range slices.Backward(summaryLast(earlier)) {
		if err := folder.remove(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range summaryLast(staged) {
		if err := folder.reveal(ctx, name); err != nil {
			return err
		}
	}
	return folder.remove(ctx, replacingFile)
}

func summaryLast(names []string) []string {
	if i := slices.Index(names, SummaryFile); i >= 0 {
		return slices.Concat(names[:i], names[i+1:], names[i:i+1])
	}
	return names
}
