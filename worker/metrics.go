package worker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/graphfuse/graphfuse/shared/wire"
)

type metrics struct {
	tasks, received, pulled, served prometheus.Counter
	claimed                         prometheus.Gauge
}

// newMetrics takes a nil registry too.
func newMetrics(registry prometheus.Registerer, worker string, caller *wire.Caller) *metrics {
	factory := promauto.With(registry)
	options := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: "graphfuse_worker_" + name, Help: help, ConstLabels: prometheus.Labels{"worker": worker}}
	}
	factory.NewCounterFunc(options("resends_total", "Messages to peers that were sent again."), func() float64 { return float64(caller.Resent()) })
	return &metrics{
		tasks:    factory.NewCounter(options("tasks_total", "Steps, loads and other calls done.")),
		received: factory.NewCounter(options("received_bytes_total", "Bytes of calls from coordinators.")),
		pulled:   factory.NewCounter(options("pulled_bytes_total", "Bytes of panels taken from peers.")),
		served:   factory.NewCounter(options("served_bytes_total", "Bytes of panels given to peers and coordinators.")),
		claimed:  factory.NewGauge(prometheus.GaugeOpts(options("claimed", "1 while a job holds the worker."))),
	}
}
