package method

import (
	"testing"
	"time"
)

// CheckpointAtEveryRestart lasts until the test ends.
func CheckpointAtEveryRestart(t *testing.T) {
	before := checkpointPause
	checkpointPause = func(time.Duration) time.Duration { return 0 }
	t.Cleanup(func() { checkpointPause = before })
}
