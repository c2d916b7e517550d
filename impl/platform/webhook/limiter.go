package webhook

import (
	"strings"
	"sync"
)

// These limit the posts that are under way at once. A sender can make up endpoints, so it has a limit of its own.
const (
	perEndpoint = 8
	perSender   = 32
)

// Limiter keeps an endpoint that hangs from taking every worker. The zero value is ready to use.
type Limiter struct {
	mu       sync.Mutex
	underWay map[destination]int
}

// destination is one endpoint of a sender or, with no endpoint, all of them.
type destination struct{ sender, endpoint string }

// Acquire takes a place for one post. If there is none, the caller should come back later.
func (l *Limiter) Acquire(sender, address string) (release func(), acquired bool) {
	endpoint, _, _ := strings.Cut(address, "?")
	one, all := destination{sender, endpoint}, destination{sender: sender}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.underWay[one] >= perEndpoint || l.underWay[all] >= perSender {
		return nil, false
	}
	if l.underWay == nil {
		l.underWay = map[destination]int{}
	}
	l.underWay[one]++
	l.underWay[all]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, key := range []destination{one, all} {
			l.underWay[key]--
			if l.underWay[key] == 0 {
				delete(l.underWay, key)
			}
		}
	}, true
}
