package jobs

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// GetJobStats counts the caller's jobs in each of some periods.
func (h Handlers) GetJobStats(
	ctx context.Context, request jobsapi.GetJobStatsRequestObject,
) (jobsapi.GetJobStatsResponseObject, error) {
	periods := make([]api.JobPeriod, request.Params.Count)
	start, step := request.Params.Since.UTC(), time.Duration(request.Params.Step)*time.Second
	if last := start.Add(step * time.Duration(len(periods)-1)); start.Year() < 0 || last.Year() > 9999 {
		return nil, problem.Invalid("since: every period must start within the years 0 to 9999.")
	}
	all, err := h.Engine.Statistics.Of(ctx, access.Caller(ctx), start, step, len(periods))
	if err != nil {
		return nil, err
	}
	for i, stats := range all {
		periods[i] = api.JobPeriod{
			Start: start, Jobs: stats.Jobs, Failed: stats.Failed,
			InputTokens: stats.InputTokens, CachedTokens: stats.CachedTokens, OutputTokens: stats.OutputTokens,
			MedianLatencyMs: stats.MedianLatency.Milliseconds(), P95LatencyMs: stats.P95Latency.Milliseconds(),
		}
		start = start.Add(step)
	}
	return jobsapi.GetJobStats200JSONResponse{Periods: periods}, nil
}
