package claude

import (
	"slices"
	"sync"
	"time"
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
	expiry  *time.Timer
}

// put parks a session. When there is no room, the oldest is ended.
func (p *parking) put(key digest, s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := &parked{key: key, session: s}
	if p.idle > 0 {
		entry.expiry = time.AfterFunc(p.idle, func() { p.expire(entry) })
	}
	p.waiting = append(p.waiting, entry)
	if len(p.waiting) > p.limit {
		p.remove(0).Kill()
	}
}

// take returns the session parked under key, to this caller alone, or nil.
func (p *parking) take(key digest) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.waiting, func(entry *parked) bool { return entry.key == key })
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
