package jobs

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// latencySample bounds the rows that are read for one period's percentiles.
const latencySample = 500

var totals = `COUNT(*) AS jobs,
	COUNT(*) FILTER (WHERE ` + models.FailedStatuses.SQL() + `) AS failed,
	CAST(COALESCE(SUM(input_tokens), 0) AS BIGINT) AS input_tokens,
	CAST(COALESCE(SUM(cached_tokens), 0) AS BIGINT) AS cached_tokens,
	CAST(COALESCE(SUM(output_tokens), 0) AS BIGINT) AS output_tokens`

// Stats sums up the jobs that were made in one period.
type Stats struct {
	Jobs, Failed                            int64
	InputTokens, CachedTokens, OutputTokens int64
	// The latencies are those of the newest waiting calls that succeeded.
	MedianLatency, P95Latency time.Duration
}

// Stats sums up the caller's jobs from start until end.
func (s Store) Stats(ctx context.Context, caller access.Principal, start, end time.Time) (stats Stats, err error) {
	made := caller.Visible(s.DB.Read(ctx)).Model(&models.Job{}).
		Where("id > ? AND id < ?", models.IDAt(start), models.IDAt(end)).Session(&gorm.Session{})
	if err := made.Select(totals).Scan(&stats).Error; err != nil {
		return stats, err
	}
	if stats.Jobs == 0 {
		return stats, nil
	}

	var calls []struct{ CreatedAt, UpdatedAt time.Time }
	err = made.Select("created_at", "updated_at").
		Where("status = 'succeeded' AND execution = 'inference' AND NOT background").
		Order("id DESC").Limit(latencySample).Scan(&calls).Error
	if len(calls) == 0 {
		return stats, err
	}
	latencies := make([]time.Duration, len(calls))
	for i, call := range calls {
		latencies[i] = call.UpdatedAt.Sub(call.CreatedAt)
	}
	slices.Sort(latencies)
	stats.MedianLatency, stats.P95Latency = percentile(latencies, 50), percentile(latencies, 95)
	return stats, nil
}

// percentile uses the nearest-rank method.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
