package claude

import (
	"slices"
	"sync"
	"time"
)

// A conversation with a prompt of costlyTokens or more is dear to send again, since only its own process can match what
// the provider has cached. So it is the last to make room, and it waits costlyPatience times as long: by default the
// hour for which a subscription's cache lasts.
const (
	costlyTokens   = 4000
	costlyPatience = 6
)

// parking keeps the processes that have just answered, each for the next step of its conversation.
type parking struct {
	limit int
	idle  time.Duration

	mu      sync.Mutex
	waiting []*parked // oldest first
}

type parked struct {
	key     digest
	session *session
	costly  bool
	expiry  *time.Timer
}

// put parks a session. When there is no room, another is ended.
func (p *parking) put(key digest, s *session, costly bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry, idle := &parked{key: key, session: s, costly: costly}, p.idle
	if costly {
		idle *= costlyPatience
	}
	if idle > 0 {
		entry.expiry = time.AfterFunc(idle, func() { p.expire(entry) })
	}
	earlier := p.waiting
	p.waiting = append(p.waiting, entry)
	if len(p.waiting) > p.limit {
		p.remove(leastWanted(earlier)).Kill()
	}
}

// leastWanted returns the index of the oldest that is not costly, or else of the oldest.
func leastWanted(waiting []*parked) int {
	return max(0, slices.IndexFunc(waiting, func(entry *parked) bool { return !entry.costly }))
}

// take returns the session parked under key, to this caller alone, or nil.
func (p *parking) take(key digest) *session {
	return p.takeFirst(func(entry *parked) bool { return entry.key == key })
}

// takeHaving is take for a session that can be rewound to the key.
func (p *parking) takeHaving(key digest) *session {
	return p.takeFirst(func(entry *parked) bool { return entry.session.checkpointOf(key) >= 0 })
}

// takeSurplus is takeHaving for a session such as the next put would end anyway.
func (p *parking) takeSurplus(key digest) *session {
	return p.takeFirst(func(entry *parked) bool {
		surplus := len(p.waiting) == p.limit && (!entry.costly || entry == p.waiting[leastWanted(p.waiting)])
		return surplus && entry.session.checkpointOf(key) >= 0
	})
}

func (p *parking) takeFirst(suits func(*parked) bool) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.waiting, suits)
	if i < 0 {
		return nil
	}
	return p.remove(i)
}

func (p *parking) expire(entry *parked) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.waiting, entry); i >= 0 {
		p.remove(i).Kill()
	}
}

func (p *parking) remove(i int) *session {
	entry := p.waiting[i]
	p.waiting = slices.Delete(p.waiting, i, i+1)
	if entry.expiry != nil {
		entry.expiry.Stop()
	}
	return entry.session
}

// close ends the parked processes, and any that are put later.
func (p *parking) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit = 0
	for len(p.waiting) > 0 {
		p.remove(0).Kill()
	}
}
