package claude

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// recentSetups is how many of the latest new conversations decide what the spares are initialised for.
	recentSetups = 16
	// longestPause is the most that one call delays a refill. By then it is waiting for the model,
	// and has no use for the CPU.
	longestPause = 500 * time.Millisecond
)

// spares keeps started processes for new conversations. One is always blank, and fits any
// request; the others are initialised for the setups that have recurred lately.
type spares struct {
	size  int
	idle  time.Duration
	start func(context.Context) (*session, error)
	// life ends when the pool is closed.
	life    context.Context
	endLife context.CancelFunc
	filling sync.WaitGroup

	mu       sync.Mutex
	ready    []*session // oldest first
	starting int
	recent   []*setup
	// wanted is false while the pool is idle. urgent counts the calls that await their first token, and pause refills.
	wanted bool
	urgent int
	expiry *time.Timer
}

func newSpares(size int, idle time.Duration, start func(context.Context) (*session, error)) *spares {
	p := &spares{size: size, idle: idle, start: start}
	p.life, p.endLife = context.WithCancel(context.Background())
	return p
}

// take returns the spare that suits a setup best, or nil. It may still be starting up.
func (p *spares) take(wanted *setup, current route) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent = append(p.recent[max(0, len(p.recent)+1-recentSetups):], wanted)
	p.discard(func(s *session) bool { return !s.Alive() || s.route != current })
	i := slices.IndexFunc(p.ready, func(s *session) bool { return s.isFor(wanted) })
	if i < 0 {
		i = slices.IndexFunc(p.ready, (*session).isBlank)
	}
	if i < 0 {
		return nil
	}
	s := p.ready[i]
	p.ready = slices.Delete(p.ready, i, i+1)
	return s
}

// pauseRefill keeps the pool from starting processes, which would take the CPU from a call's first
// token, until release is called. Release may be called many times.
func (p *spares) pauseRefill() (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.urgent++
	resume := sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.urgent--
		p.want()
	})
	timer := time.AfterFunc(longestPause, resume)
	return sync.OnceFunc(func() {
		timer.Stop()
		resume()
	})
}

func (p *spares) warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.want()
}

// want fills the pool, and keeps it for another idle period.
func (p *spares) want() {
	if p.life.Err() != nil {
		return
	}
	p.wanted = true
	if p.expiry != nil {
		p.expiry.Reset(p.idle)
	} else if p.idle > 0 {
		p.expiry = time.AfterFunc(p.idle, p.drain)
	}
	if p.urgent > 0 {
		return
	}
	p.discard(func(s *session) bool { return !s.Alive() || !s.isBlank() && p.demand(s.setup.Load()) == 0 })
	p.initialiseBlanks()
	for ; len(p.ready)+p.starting < p.size; p.starting++ {
		p.filling.Go(p.add)
	}
}

// add starts one spare. If that fails, the next call finds out why.
func (p *spares) add() {
	s, err := p.start(p.life)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starting--
	switch {
	case err != nil: // there is nothing to keep
	case !p.wanted:
		s.Kill()
	default:
		p.ready = append(p.ready, s)
		p.initialiseBlanks()
	}
}

// initialiseBlanks initialises all blank spares but the newest, each for the setup that is shortest of spares.
func (p *spares) initialiseBlanks() {
	blank := slices.DeleteFunc(slices.Clone(p.ready), func(s *session) bool { return !s.isBlank() })
	for _, s := range blank[:max(0, len(blank)-1)] {
		var best *setup
		var bestShare float64
		for _, candidate := range p.recent {
			demand := p.demand(candidate)
			if share := float64(demand) / float64(1+p.supply(candidate)); demand > 1 && share >= bestShare {
				best, bestShare = candidate, share
			}
		}
		if best != nil {
			s.initialise(best)
		}
	}
}

// demand counts the recent conversations with a setup, and supply the spares that are initialised for it.
func (p *spares) demand(of *setup) int {
	return count(p.recent, func(seen *setup) bool { return seen.key == of.key })
}

func (p *spares) supply(of *setup) int {
	return count(p.ready, func(s *session) bool { return s.isFor(of) })
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

func (p *spares) discard(unwanted func(*session) bool) {
	p.ready = slices.DeleteFunc(p.ready, func(s *session) bool {
		if !unwanted(s) {
			return false
		}
		s.Kill()
		return true
	})
}

// drain ends the spares. The next call starts new ones.
func (p *spares) drain() {
	p.mu.Lock()
	ready := p.ready
	p.ready, p.wanted = nil, false
	p.mu.Unlock()
	for _, s := range ready {
		s.Kill()
	}
}

func (p *spares) close() {
	p.endLife()
	p.drain()
	p.filling.Wait()
}

func (s *session) isBlank() bool { return s.setup.Load() == nil }

func (s *session) isFor(wanted *setup) bool { return !s.isBlank() && s.setup.Load().key == wanted.key }
