package console

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tubelet/event"
	"tubelet/internal/site"
	"tubelet/smooth"
)

// metrics counts what a site does not.
type metrics struct {
	delay  prometheus.Histogram
	events *prometheus.CounterVec
}

func newMetrics() metrics {
	return metrics{
		prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tubelet_delay_seconds", Help: "From the arrival of a clip's last frame until its scores and events are handed to the publisher.",
			Buckets: []float64{0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5},
		}),
		prometheus.NewCounterVec(prometheus.CounterOpts{Name: "tubelet_events_total", Help: "Events that started."}, []string{"camera", "action"}),
	}
}

// CountClip implements site.Console.
func (m metrics) CountClip(r smooth.Report) {
	if !r.Arrived.IsZero() {
		m.delay.Observe(time.Since(r.Arrived).Seconds())
	}
}

// CountEvent implements site.Console.
func (m metrics) CountEvent(e event.Event) {
	if counter, err := m.events.GetMetricWithLabelValues(e.Camera, e.Action); err == nil && e.Type == event.Start {
		counter.Inc()
	}
}

func (m metrics) metricsHandler(s *site.Site) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.delay, m.events, reported{s}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// reported turns a site's report into metrics.
type reported struct{ *site.Site }

// Describe says nothing, as the cameras come and go.
func (reported) Describe(chan<- *prometheus.Desc) {}

func (w reported) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		if m, err := prometheus.NewConstMetric(prometheus.NewDesc("tubelet_"+name, help, nil, labels), kind, value); err == nil {
			out <- m
		}
	}
	truth, r := map[bool]float64{true: 1}, w.Report()
	send(prometheus.GaugeValue, "outbox_messages", "Messages that wait for NATS.", float64(r.Outbox), nil)
	send(prometheus.GaugeValue, "nats_up", "Whether events reach the stream.", truth[r.NATS == ""], nil)
	send(prometheus.CounterValue, "model_busy_seconds_total", "Time in the model, divided by its threads.", r.Busy.Seconds(), nil)
	for name, s := range r.Sinks {
		send(prometheus.CounterValue, "sink_shed_total", "Messages that a sink had no room for.", float64(s.Shed), prometheus.Labels{"sink": name})
	}
	for camera, s := range r.Cameras {
		send(prometheus.GaugeValue, "camera_blind", "1 while an action would probably be missed.", truth[s.Blind()], prometheus.Labels{"camera": camera})
		count := func(name, help string, n int) {
			send(prometheus.CounterValue, name+"_total", help, float64(n), prometheus.Labels{"camera": camera})
		}
		count("frames", "Frames that reached the model.", s.Frames)
		count("frames_shed", "Frames dropped because the model had no time for them.", s.Shed)
		count("frames_damaged", "Pictures dropped after lost packets.", s.Damaged)
		count("patches", "Patches of the frames that reached the model.", s.Patches)
		count("patches_held", "Patches that were not computed.", s.Patches-s.Computed)
		for _, state := range []event.State{event.Online, event.Degraded, event.Offline} {
			send(prometheus.GaugeValue, "camera_state", "1 for the state that a camera is in.", truth[s.State == state], prometheus.Labels{"camera": camera, "state": string(state)})
		}
	}
}
