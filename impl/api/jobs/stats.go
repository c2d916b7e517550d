package jobs

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// latencySample bounds the rows that are read for one period's percentiles.
const latencySample = 500

const totals = `COUNT(*) AS jobs,
	COUNT(*) FILTER (WHERE status IN ('failed', 'interrupted', 'timed_out')) AS failed,
	CAST(COALESCE(SUM(input_tokens), 0) AS BIGINT) AS input_tokens,
	CAST(COALESCE(SUM(cached_tokens), 0) AS BIGINT) AS cached_tokens,
	CAST(COALESCE(SUM(output_tokens), 0) AS BIGINT) AS output_tokens`

// GetJobStats counts the caller's jobs in each of some periods.
func (h Handlers) GetJobStats(
	ctx context.Context, request jobsapi.GetJobStatsRequestObject,
) (jobsapi.GetJobStatsResponseObject, error) {
	periods := make([]api.JobPeriod, request.Params.Count)
	start, step := request.Params.Since.UTC(), time.Duration(request.Params.Step)*time.Second
	if last := start.Add(step * time.Duration(len(periods)-1)); start.Year() < 0 || last.Year() > 9999 {
		return nil, problem.Invalid("since: every period must start within the years 0 to 9999.")
	}
	for i := range periods {
		end := start.Add(step)
		made := access.Caller(ctx).Visible(h.DB.Read(ctx)).Model(&models.Job{}).
			Where("id > ? AND id < ?", models.IDAt(start), models.IDAt(end))
		if err := measure(made.Session(&gorm.Session{}), &periods[i]); err != nil {
			return nil, err
		}
		periods[i].Start, start = start, end
	}
	return jobsapi.GetJobStats200JSONResponse{Periods: periods}, nil
}

func measure(jobs *gorm.DB, period *api.JobPeriod) error {
	if err := jobs.Select(totals).Scan(period).Error; err != nil || period.Jobs == 0 {
		return err
	}
	type span struct{ CreatedAt, UpdatedAt time.Time }
	var spans []span
	err := jobs.Where("status = 'succeeded' AND execution = 'inference' AND NOT background").Order("id DESC").
		Limit(latencySample).Find(&spans).Error
	if len(spans) > 0 {
		took := gateway.Each(spans, func(s span) int64 { return s.UpdatedAt.Sub(s.CreatedAt).Milliseconds() })
		slices.Sort(took)
		period.MedianLatencyMs, period.P95LatencyMs = percentile(took, 50), percentile(took, 95)
	}
	return err
}

// percentile is by the nearest rank.
func percentile(sorted []int64, percent int) int64 { return sorted[(len(sorted)*percent+99)/100-1] }
