// Package process runs CLIs that speak one JSON object per line, and sees to it that neither
// they nor anything that they start outlives its job or the server.
package process

import (
	"errors"
	"sync"
)

// ErrClosed is returned by Start once the supervisor is closed.
var ErrClosed = errors.New("the server is shutting down")

// Supervisor starts processes and keeps a watchdog that ends them if the server dies.
type Supervisor struct {
	argv   []string
	family marks

	mu       sync.Mutex
	serial   uint64
	closed   bool
	running  map[*Process]struct{}
	watchdog *watchdog
}

// NewSupervisor starts the watchdog, which is the given command line. That command must call Watch.
func NewSupervisor(argv []string) (*Supervisor, error) {
	if len(argv) == 0 {
		return nil, errors.New("no command for the watchdog")
	}
	family, err := newFamily()
	if err != nil {
		return nil, err
	}
	started, err := startWatchdog(argv, family)
	if err != nil {
		return nil, err
	}
	return &Supervisor{argv: argv, family: family, running: map[*Process]struct{}{}, watchdog: started}, nil
}

// Start runs a command in a session of its own. A watchdog that has died is replaced first.
func (s *Supervisor) Start(command Command) (*Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, ErrClosed
	}
	if s.watchdog.hasExited() {
		replacement, err := startWatchdog(s.argv, s.family)
		if err != nil {
			return nil, err
		}
		s.watchdog.close()
		s.watchdog = replacement
	}
	s.serial++
	p, err := start(command, s.family.member(s.serial), s.watchdog)
	if err != nil {
		return nil, err
	}
	s.running[p] = struct{}{}
	go s.forget(p)
	return p, nil
}

func (s *Supervisor) forget(p *Process) {
	<-p.swept
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, p)
}

// Close ends every process that is still running, and then the watchdog.
func (s *Supervisor) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	var ending sync.WaitGroup
	for p := range s.running {
		ending.Go(p.End)
	}
	ending.Wait()
	_ = s.family.sweep()
	s.watchdog.close()
}
