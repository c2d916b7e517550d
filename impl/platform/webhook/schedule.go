package webhook

import (
	"math/rand/v2"
	"time"
)

// waits are the pauses between tries: quick at first, for a receiver that is restarting, and 28 hours in all.
var waits = [...]time.Duration{
	2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour,
}

// MaxTries is how often a delivery is tried.
const MaxTries = len(waits) + 1

const maxRetryAfter = time.Hour

// Next returns the pause after the given try, counted from 1, or false when the delivery should give up.
func (r Result) Next(try int) (time.Duration, bool) {
	if r.Final || try >= MaxTries {
		return 0, false
	}
	wait := waits[try-1]
	return max(wait+rand.N(wait/10), min(r.RetryAfter, maxRetryAfter)), true
}
