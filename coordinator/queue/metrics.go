package queue

import (
	"context"
	"math"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/graphfuse/graphfuse/shared/result"
)

type metrics struct {
	finished, refused      *prometheus.CounterVec
	retries, rounds, bytes prometheus.Counter
	running                prometheus.Gauge
}

func newMetrics(rs *records) *metrics {
	factory := promauto.With(rs.Metrics)
	options := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: "graphfuse_" + name, Help: help}
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts(options("queue_depth", "Jobs of the whole cluster that are queued or running.")), rs.depth)
	factory.NewCounterFunc(options("resends_total", "Messages to workers that were sent again."), func() float64 { return float64(rs.Caller.Resent()) })
	return &metrics{
		finished: factory.NewCounterVec(options("jobs_finished_total", "Jobs that ended here."), []string{"state"}),
		refused:  factory.NewCounterVec(options("requests_refused_total", "Requests that got an error."), []string{"code"}),
		retries:  factory.NewCounter(options("retries_total", "Attempts that a loss ended.")),
		rounds:   factory.NewCounter(options("rounds_total", "Rounds of tasks, in attempts that have ended.")),
		bytes:    factory.NewCounter(options("moved_bytes_total", "Bytes to, from and between workers, in attempts that have ended.")),
		running:  factory.NewGauge(prometheus.GaugeOpts(options("jobs_running", "Jobs that are running here."))),
	}
}

func (m *metrics) count(traffic *result.Traffic) {
	m.rounds.Add(float64(traffic.Rounds))
	m.bytes.Add(float64(traffic.BytesMoved))
}

// depth is NaN while JetStream does not answer.
func (rs *records) depth() float64 {
	ctx, cancel := rs.Request(context.Background())
	defer cancel()
	queue, err := rs.JetStream.Stream(ctx, queueStream)
	if err != nil {
		return math.NaN()
	}
	return float64(queue.CachedInfo().State.Msgs)
}
