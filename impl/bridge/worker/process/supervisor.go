// Package process runs CLIs that speak one JSON object per line, and sees to it that neither
// they nor anything that they start outlives its job or the server.
package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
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
	lifeline io.Closer
	// watchdogGone is closed when the current watchdog has exited.
	watchdogGone chan struct{}
}

// NewSupervisor starts the watchdog, which is the given command line. That command must call Watch.
func NewSupervisor(watchdog []string) (*Supervisor, error) {
	if len(watchdog) == 0 {
		return nil, errors.New("no command for the watchdog")
	}
	family, err := newFamily()
	if err != nil {
		return nil, err
	}
	s := &Supervisor{argv: watchdog, family: family}
	if err := s.startWatchdog(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Supervisor) startWatchdog() error {
	cmd := exec.Command(s.argv[0], s.argv[1:]...)
	cmd.Env = []string{}
	// Its own session keeps it clear of a signal sent to the server's process group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the watchdog: %w", err)
	}
	gone := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(gone)
	}()
	s.lifeline, s.watchdogGone = lifeline, gone
	if err := json.NewEncoder(lifeline).Encode(s.family); err != nil {
		return fmt.Errorf("instruct the watchdog: %w", err)
	}
	return nil
}

// Start runs a command in a session of its own. A watchdog that has died is replaced first.
func (s *Supervisor) Start(command Command) (*Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, ErrClosed
	}
	select {
	case <-s.watchdogGone:
		if err := s.startWatchdog(); err != nil {
			return nil, err
		}
	default:
	}
	s.serial++
	return start(command, s.family.member(s.serial))
}

// Close ends every process that is still running, and then the watchdog.
func (s *Supervisor) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	_ = s.family.sweep()
	_ = s.lifeline.Close()
	<-s.watchdogGone
}

// Watch is the watchdog's main function. The server holds the other end of in, so its end
// means that the server has gone, however that came about. Watch then ends all that it started.
func Watch(in io.Reader) error {
	// A signal sent by program name reaches the watchdog too, just when it is needed.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	var family marks
	if err := json.NewDecoder(in).Decode(&family); err != nil {
		return fmt.Errorf("the watchdog is started by the server, not by hand: %w", err)
	}
	if !family.valid() {
		return errors.New("the watchdog is started by the server, not by hand")
	}
	_, _ = io.Copy(io.Discard, in)
	return family.sweep()
}
