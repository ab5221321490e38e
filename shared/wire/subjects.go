package wire

import (
	"crypto/rand"
	"strings"
)

// The subjects of the job service. A verb follows JobsPrefix, and a job's id follows the others.
const (
	JobsPrefix   = "graphfuse.jobs."
	EventsPrefix = "graphfuse.events."
	QueuePrefix  = "graphfuse.queue."
)

// WorkSubject is where a worker takes the calls of one session. A session is
// one claim on the worker, so a superseded holder cannot reach a later one's state.
func WorkSubject(worker, session string) string {
	return "graphfuse.work." + worker + "." + session
}

// SplitWorkSubject undoes [WorkSubject].
func SplitWorkSubject(subject string) (worker, session string) {
	worker, session, _ = strings.Cut(strings.TrimPrefix(subject, "graphfuse.work."), ".")
	return worker, session
}

// PingSubject is where a worker shows that it is alive.
func PingSubject(worker string) string { return "graphfuse.ping." + worker }

// FreedSubject is where a job that waits hears that a worker may be free.
const FreedSubject = "graphfuse.freed"

// NewName returns 80 random bits as text that is valid in subjects, keys and bucket names.
func NewName() string { return strings.ToLower(rand.Text()[:16]) }
