package queue

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/lease"
	"github.com/graphfuse/graphfuse/shared/progress"
)

// position is how far an attempt has come.
type position struct {
	phase    progress.Phase
	fraction float64
}

// listen takes the job's progress. A job is not yet solving while it waits for
// workers, so that phase starts with a claim, or with its first advance.
func (a *attempt) listen(phase progress.Phase, fraction float64) {
	if phase == progress.Solve && fraction == 0 && a.reading() {
		phase, fraction = progress.Read, 1
	}
	a.moveTo(position{phase, max(0, min(1, fraction))})
}

func (a *attempt) reading() bool {
	at := a.position.Load()
	return at == nil || at.phase == progress.Read
}

func (a *attempt) moveTo(at position) {
	if before := a.position.Swap(&at); before == nil || before.phase != at.phase {
		select {
		case a.advanced <- struct{}{}:
		default:
		}
	}
}

// announcer starts the solve phase when the attempt first has workers.
type announcer struct {
	lease.Lender
	attempt *attempt
}

func (l announcer) Claim(ctx context.Context, demand lease.Demand) ([]lease.Claim, error) {
	claims, err := l.Lender.Claim(ctx, demand)
	if err == nil && l.attempt.reading() {
		l.attempt.moveTo(position{phase: progress.Solve})
	}
	return claims, err
}

// beat keeps the job, and stores its progress, until ctx ends. It stops the work once the job is another's.
func (a *attempt) beat(ctx context.Context, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.advanced:
		case <-time.After(a.Beat()):
		}
		if _, err := a.editOnce(ctx, func(*record) {}); errors.Is(err, errSuperseded) || job.CodeOf(err) == job.NotFound {
			a.log.Info("attempt stopped", zap.Error(err))
			stop(errSuperseded)
			return
		}
	}
}
