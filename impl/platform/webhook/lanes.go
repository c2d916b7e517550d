package webhook

import (
	"strings"
	"sync"
)

// Tries at once. A sender can make up endpoints, so it has a limit of its own.
const (
	perEndpoint = 8
	perSender   = 32
)

// Lanes keeps an endpoint that hangs from taking every worker. The zero value is ready to use.
type Lanes struct {
	mu   sync.Mutex
	busy map[lane]int
}

// lane is a sender's endpoint or, with none, all of them.
type lane struct{ sender, endpoint string }

// Enter takes a place for one try, or reports that the caller should come back later.
func (l *Lanes) Enter(sender, url string) (leave func(), ok bool) {
	endpoint, _, _ := strings.Cut(url, "?")
	one, all := lane{sender, endpoint}, lane{sender: sender}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.busy[one] >= perEndpoint || l.busy[all] >= perSender {
		return nil, false
	}
	if l.busy == nil {
		l.busy = map[lane]int{}
	}
	l.busy[one]++
	l.busy[all]++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, key := range []lane{one, all} {
			if l.busy[key]--; l.busy[key] == 0 {
				delete(l.busy, key)
			}
		}
	}, true
}
