// Package metrics counts what the server does, for Prometheus. No label holds anything that a caller chose.
package metrics

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/models"
)

// Metrics is one node's registry.
type Metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
	jobs     *prometheus.HistogramVec
}

// New hooks into an engine that has not started.
func New(db *models.DB, e *jobs.Engine) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), stored{db})
	m.requests = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "switchboard_request_seconds", Help: "Requests that this node has answered.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
	}, []string{"route", "status"})
	m.jobs = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "switchboard_job_seconds", Help: "Jobs that this node has ended, from their submission.",
		Buckets: prometheus.ExponentialBuckets(0.25, 3, 11),
	}, []string{"profile", "execution", "status"})
	e.OnChange(m.countJob)
	return m
}

// CountRequest takes the route's method and pattern, which are empty for a request that matched none.
func (m *Metrics) CountRequest(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

func (m *Metrics) countJob(tx *models.Tx, change jobs.Change) error {
	if job := change.Job; job.Status.Ended() {
		ended := m.jobs.WithLabelValues(job.Profile, string(job.Execution), string(job.Status))
		took := time.Since(job.CreatedAt)
		tx.AfterCommit(func() { ended.Observe(took.Seconds()) })
	}
	return nil
}

// Text is every metric, in Prometheus's text format.
func (m *Metrics) Text() (string, error) {
	families, err := m.registry.Gather()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

// stored collects what is read from the database at each scrape, which is the same on every node, and this node's own
// use of the database.
type stored struct{ db *models.DB }

var (
	databaseUp    = prometheus.NewDesc("switchboard_database_up", "Whether the database answered this scrape.", nil, nil)
	databaseBytes = prometheus.NewDesc("switchboard_database_bytes", "The size of the database.", nil, nil)
	reads         = prometheus.NewDesc("switchboard_database_reads_total", "Reads that this node has begun.", nil, nil)
	commits       = prometheus.NewDesc("switchboard_database_commits_total",
		"Groups of writes that this node has committed.", nil, nil)
	writing = prometheus.NewDesc("switchboard_database_write_seconds_total",
		"Time for which this node has been the one writer.", nil, nil)
)

// statusGauges count a table's rows by their status, which has an index.
var statusGauges = []statusGauge{
	newStatusGauge("jobs", "Jobs that have not ended.", slices.Concat(waitingStatuses, models.LiveStatuses)),
	newStatusGauge("inbox_deliveries", "Mail and callbacks that have not arrived.", models.UndeliveredStatuses),
	newStatusGauge("inbox_drafts", "Drafts that nobody has decided on.", models.OpenDraftStatuses),
}

var waitingStatuses = []models.JobStatus{models.JobQueued, models.JobPaused}

type statusGauge struct {
	desc     *prometheus.Desc
	table    string
	statuses []string
}

func newStatusGauge[Status ~string](table, help string, statuses []Status) statusGauge {
	gauge := statusGauge{desc: prometheus.NewDesc("switchboard_"+table, help, []string{"status"}, nil), table: table}
	for _, status := range statuses {
		gauge.statuses = append(gauge.statuses, string(status))
	}
	return gauge
}

func (stored) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, databaseBytes, reads, commits, writing} {
		out <- desc
	}
	for _, gauge := range statusGauges {
		out <- gauge.desc
	}
}

func (s stored) Collect(out chan<- prometheus.Metric) {
	activity := s.db.Activity() // before this scrape's own reads
	out <- prometheus.MustNewConstMetric(reads, prometheus.CounterValue, float64(activity.Reads))
	out <- prometheus.MustNewConstMetric(commits, prometheus.CounterValue, float64(activity.Commits))
	out <- prometheus.MustNewConstMetric(writing, prometheus.CounterValue, activity.Writing.Seconds())

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	up := 0.0
	if s.collect(ctx, out) == nil {
		up = 1
	}
	out <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, up)
}

func (s stored) collect(ctx context.Context, out chan<- prometheus.Metric) error {
	for _, gauge := range statusGauges {
		for _, status := range gauge.statuses {
			var rows int64
			if err := s.db.Read(ctx).Table(gauge.table).Where("status = ?", status).Count(&rows).Error; err != nil {
				return err
			}
			out <- prometheus.MustNewConstMetric(gauge.desc, prometheus.GaugeValue, float64(rows), status)
		}
	}
	size, err := s.db.Size(ctx)
	if err == nil {
		out <- prometheus.MustNewConstMetric(databaseBytes, prometheus.GaugeValue, float64(size))
	}
	return err
}
