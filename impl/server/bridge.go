package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/probe"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/schedules"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/sdk"
)

// bridge holds the parts that run CLIs.
type bridge struct {
	supervisor *process.Supervisor
	profiles   profile.Set
	// warm are the profiles whose CLIs are started ahead of the first call.
	warm      profile.Set
	journal   *journal.Journal
	engine    *jobs.Engine
	workflows *workflows.Runner
	schedules *schedules.Schedules
	prober    *probe.Prober
}

func (s *server) newBridge(options Options) (_ *bridge, err error) {
	scratch := filepath.Join(s.cfg.DataDir, "workers")
	if err := os.RemoveAll(scratch); err != nil { // whatever a crash left
		return nil, err
	}
	b := &bridge{journal: journal.New(s.db)}
	if b.supervisor, err = process.NewSupervisor(options.Watchdog); err != nil {
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	runtime := profile.Runtime{
		ScratchDir: scratch, Supervisor: b.supervisor, Log: s.log, Substitute: options.NewWorker,
		ServerURL: s.ownURL,
	}
	if len(s.cfg.Profiles) > 0 {
		b.profiles = profile.NewSet(s.cfg.Profiles, runtime)
		b.warm = b.profiles
	} else {
		b.profiles = profile.Detect(s.stopping, runtime)
		b.warm = profile.Set{b.profiles.Preferred()} // nobody asked for the others, and a warm CLI takes much memory
	}
	b.journal.Schedule(s.tasks)
	b.engine = jobs.New(jobs.Parts{
		DB: s.db, Journal: b.journal, Profiles: b.profiles, Config: s.cfg, Clock: s.clock, Log: s.log,
		Supervisor: b.supervisor,
	})
	b.workflows = workflows.New(s.db, b.engine, b.journal, b.profiles)
	b.schedules = schedules.New(s.db, b.workflows, s.tasks, s.clock)
	b.prober = probe.New(s.db, b.engine)
	return b, nil
}

// ownURL is empty until the server has listened once.
func (s *server) ownURL() string {
	address, _ := os.ReadFile(filepath.Join(s.cfg.DataDir, sdk.URLFile))
	return strings.TrimSpace(string(address))
}

func (b *bridge) start(ctx context.Context) error {
	for _, p := range b.warm {
		p.Worker.Warm()
	}
	return b.engine.Start(ctx)
}

func (b *bridge) close() {
	b.engine.Close()
	b.profiles.Close()
	b.supervisor.Close()
}
