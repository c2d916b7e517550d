package jobs

import (
	"context"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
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

// Statistics sums up jobs by period. It remembers each period until a job of that time or an earlier one changes, so a
// chart that is kept up to date reads only the newest jobs.
type Statistics struct {
	db *models.DB
	// asking lets one question in at a time, so that none stores what it read before a change that another has noted.
	asking sync.Mutex
	known  *lru.Cache[period, Stats]

	mu sync.Mutex
	// oldestChanged is the least id of the jobs that have changed since the last question.
	oldestChanged string
}

type period struct{ principal, afterID, beforeID string }

const (
	knownPeriods = 4096
	// noJobID sorts after every real id.
	noJobID = "~"
)

func newStatistics(db *models.DB) *Statistics {
	s := &Statistics{db: db}
	s.known, _ = lru.New[period, Stats](knownPeriods) // fails only for a size below 1
	db.Listen(topicJob, s.noteChange)
	db.Listen(journal.TopicForgotten, s.noteChange)
	return s
}

// noteChange takes a job's id, or models.AnyKey, which sorts before every id.
func (s *Statistics) noteChange(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.oldestChanged = min(s.oldestChanged, id)
}

func (s *Statistics) forgetChanged() {
	s.mu.Lock()
	oldest := s.oldestChanged
	s.oldestChanged = noJobID
	s.mu.Unlock()
	for _, p := range s.known.Keys() {
		if p.beforeID > oldest {
			s.known.Remove(p)
		}
	}
}

// Of sums up the caller's jobs in each of count periods that follow one another.
func (s *Statistics) Of(
	ctx context.Context, caller access.Principal, start time.Time, step time.Duration, count int,
) (all []Stats, err error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	s.forgetChanged()
	for ; len(all) < count; start = start.Add(step) {
		p := period{caller.ID, models.IDAt(start), models.IDAt(start.Add(step))}
		stats, known := s.known.Get(p)
		if !known {
			if stats, err = sumUp(caller.Visible(s.db.Read(ctx)), p); err != nil {
				return nil, err
			}
			s.known.Add(p, stats)
		}
		all = append(all, stats)
	}
	return all, nil
}

func sumUp(visible *gorm.DB, p period) (stats Stats, err error) {
	made := visible.Model(&models.Job{}).Where("id > ? AND id < ?", p.afterID, p.beforeID).Session(&gorm.Session{})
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
