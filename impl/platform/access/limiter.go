package access

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// trackedCallers bounds a Limiter's memory. The caller that was seen longest ago is forgotten first.
const trackedCallers = 50_000

// Limiter gives each caller so many requests a minute, which it may also spend at once.
type Limiter struct {
	perMinute int
	callers   *lru.Cache[string, *rate.Limiter]
}

// NewLimiter takes a rate of at least one a minute.
func NewLimiter(perMinute int) *Limiter {
	callers, _ := lru.New[string, *rate.Limiter](trackedCallers) // fails only for a size below one
	return &Limiter{perMinute: perMinute, callers: callers}
}

// Take spends one of the caller's requests, or returns a 429 that says when there will be one.
func (l *Limiter) Take(caller string) error {
	bucket, known := l.callers.Get(caller)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.perMinute)
		if raced, known, _ := l.callers.PeekOrAdd(caller, bucket); known {
			bucket = raced
		}
	}
	if bucket.Allow() {
		return nil
	}
	wait := time.Duration((1 - bucket.Tokens()) * float64(time.Minute) / float64(l.perMinute))
	return problem.TooMany(max(wait, time.Second), "rate_limited",
		"The limit is %d requests a minute. Wait as Retry-After says.", l.perMinute)
}
