package codex

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// callsPerServer is when an app-server is replaced, since its memory grows with use.
const callsPerServer = 1000

// server is an isolated app-server, on which each call has a thread of its own.
type server struct {
	*conn
	catalog *catalog
	// noMCP turns off the user's MCP servers. configured is the time of the settings file that they were read from.
	noMCP      threadConfig
	configured time.Time

	calls, users int // guarded by servers.mu
}

func (s *server) settingsChanged() time.Time {
	info, err := os.Stat(filepath.Join(s.home, configFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// servers keeps one server for all calls. One that is replaced ends when its last call does.
type servers struct {
	program  *program.Program
	settings worker.Settings
	// starting guards catalog and the start of a server. It is a channel so that a cancelled caller need not wait.
	starting chan struct{}
	catalog  *catalog

	mu      sync.Mutex
	current *server
	expiry  *time.Timer
	closed  bool
}

// acquire returns a server, which the caller must release.
func (p *servers) acquire(ctx context.Context) (*server, error) {
	select {
	case p.starting <- struct{}{}:
		defer func() { <-p.starting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s := p.reuse(); s != nil {
		return s, nil
	}
	s, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		s.Kill()
		return nil, process.ErrClosed
	}
	s.users, p.current = 1, s
	return s, nil
}

func (p *servers) reuse() *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.current
	if s == nil {
		return nil
	}
	if !s.alive() || s.calls >= callsPerServer || !s.settingsChanged().Equal(s.configured) {
		p.retireLocked(s)
		return nil
	}
	s.calls++
	s.users++
	return s
}

func (p *servers) start(ctx context.Context) (*server, error) {
	models, err := loadCatalog(ctx, p.program, p.catalog)
	if err != nil {
		return nil, err
	}
	p.catalog = models
	launch, err := inferenceLaunch(p.program, models.path)
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, p.program, launch)
	if err != nil {
		return nil, err
	}
	s := &server{conn: c, catalog: models}
	s.configured = s.settingsChanged()
	s.noMCP, err = c.withoutMCP(ctx, "")
	if err != nil {
		c.Kill()
		return nil, err
	}
	c.shared = true
	return s, nil
}

func (p *servers) release(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	if s != p.current || p.settings.Spares == 0 {
		p.retireLocked(s)
		return
	}
	if p.expiry != nil {
		p.expiry.Stop()
	}
	if p.settings.IdleTimeout > 0 {
		p.expiry = time.AfterFunc(p.settings.IdleTimeout, func() { p.retire(s) })
	}
}

// retire gives a server no more calls.
func (p *servers) retire(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireLocked(s)
}

func (p *servers) retireLocked(s *server) {
	if s == p.current {
		p.current = nil
	}
	if s.users == 0 {
		s.Kill()
	}
}

func (p *servers) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.current != nil {
		p.current.Kill()
	}
}
