package queue

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// State is where a job stands.
type State string

// The states. The last three are final.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Final reports whether the state will not change again.
func (s State) Final() bool { return s == Succeeded || s == Failed || s == Cancelled }

// Status is a reply about a job, and an event.
type Status struct {
	ID       string         `json:"id"`
	State    State          `json:"state"`
	Kind     job.Kind       `json:"kind"`
	Out      string         `json:"out,omitempty"`
	Phase    progress.Phase `json:"phase,omitempty"`
	Progress float64        `json:"progress"` // of the phase, from 0 to 1
	Attempts int            `json:"attempts"`
	// Retried is what ended the last attempt that was tried again.
	Retried   string     `json:"retried,omitempty"`
	Submitted time.Time  `json:"submitted"`
	Finished  time.Time  `json:"finished,omitzero"`
	Error     *job.Error `json:"error,omitempty"`
	// Summary is summary.json, unless that is too large for a message.
	Summary json.RawMessage `json:"summary,omitempty"`
}

// Filter chooses the jobs of a list.
type Filter struct {
	State State `json:"state,omitempty"`
	Limit int   `json:"limit,omitempty"`
}

// Listing is the reply to a list: the newest jobs first, without their summaries.
type Listing struct {
	Jobs  []Status `json:"jobs"`
	Total int      `json:"total"` // before the limit
}

// These keep a record and every reply within one message.
const (
	maxRequestBytes = 256 << 10
	maxSummaryBytes = 512 << 10
	maxMessageBytes = 4 << 10
	maxListingBytes = 900 << 10
)

// coded returns an error as it is stored and sent.
func coded(err error) *job.Error {
	message := err.Error()
	return &job.Error{Code: job.CodeOf(err), Message: strings.ToValidUTF8(message[:min(len(message), maxMessageBytes)], "?")}
}
