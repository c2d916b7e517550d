// Package server wires the parts together, listens, and stops them in order.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"runtime/debug"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/ops/metrics"
	"github.com/switchboard/switchboard/impl/ops/retention"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/tasks"
)

// Options is what the server needs beside its configuration.
type Options struct {
	Log *slog.Logger
	// Banner receives a few lines for the person who started the server.
	Banner io.Writer
	// Watchdog is the command that starts the watchdog, which ends the CLIs if this process dies.
	Watchdog []string
	// NewWorker may give a profile a worker in place of its CLI, as tests do. It may be nil, and may return nil.
	NewWorker func(worker.Settings) worker.Worker
	// Clock is the time for deadlines, leases and retries. Nil means the system's.
	Clock *clock.Clock
}

// server holds the parts that both halves share.
type server struct {
	*storage
	cfg    config.Config
	log    *slog.Logger
	clock  *clock.Clock
	tasks  *tasks.Runner
	bridge *bridge
	// stopping ends when the server begins to stop. Streams and long polls end with it.
	stopping context.Context
	stop     context.CancelFunc

	gateway   *gateway.Gateway
	encoders  *encoder.Keeper
	inbox     *inboxParts
	retention *retention.Retention
	metrics   *metrics.Metrics
	// publicListener is nil unless public_listen is set.
	publicListener net.Listener
}

// Run serves until ctx ends or the owner stops the server, then stops gracefully.
func Run(ctx context.Context, cfg config.Config, options Options) (err error) {
	s := &server{cfg: cfg, log: options.Log, clock: cmp.Or(options.Clock, new(clock.Clock))}
	s.tasks = tasks.New(s.log, s.clock)
	s.stopping, s.stop = context.WithCancel(ctx)
	defer s.stop()

	if s.storage, err = openStorage(ctx, cfg); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.tokens.Clock = s.clock

	// Both addresses are taken first, so that a server which cannot listen starts no job.
	listener, err := s.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	if s.publicListener, err = s.listenInPublic(); err != nil {
		return err
	}
	if s.publicListener != nil {
		defer s.publicListener.Close()
	}

	if s.bridge, err = s.newBridge(options); err != nil {
		return err
	}
	defer s.bridge.close()

	s.encoders = &encoder.Keeper{
		Installer: encoder.Installer{DataDir: cfg.DataDir, Hub: cfg.Encoder.Hub}, Folder: cfg.Encoder.Folder,
		Clock: s.clock, Log: s.log,
	}
	if err := s.buildInbox(); err != nil {
		return err
	}
	s.metrics = metrics.New(s.db, s.bridge.engine)
	s.retention = &retention.Retention{
		DB: s.db, Tasks: s.tasks, Clock: s.clock, Log: s.log,
		Cancel: inboxBridge{s.bridge}.Cancel, ReleaseWork: inboxBridge{s.bridge}.ReleaseWork,
	}
	s.retention.Schedule(cfg.Retention)
	handler, err := s.handler()
	if err != nil {
		return err
	}
	if err := s.tasks.Open(s.db); err != nil {
		return err
	}
	if err := datadir.PauseRestoredJobs(ctx, s.db, s.bridge.engine.Pause); err != nil {
		return err
	}
	if err := s.bridge.start(ctx); err != nil {
		return err
	}
	stopInbox, err := s.startInbox()
	if err != nil {
		return err
	}
	if err := s.tasks.Start(ctx); err != nil {
		return err
	}

	stopLookingAfterFiles := s.lookAfterFiles()
	defer stopLookingAfterFiles()

	main := s.open(listener, handler)
	s.printBanner(options.Banner, listener.Addr())
	s.printWorkers(options.Banner, listener.Addr())
	debug.FreeOSMemory() // loading the contract leaves garbage that an idle server would keep for minutes
	<-s.stopping.Done()

	s.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cfg.ShutdownGrace)
	defer cancel()
	// Each part is stopped, in this order, whether or not the one before stopped cleanly.
	engineErr := s.bridge.engine.Drain(grace)
	inboxErr := stopInbox(grace)
	listenerErr := main.close(grace)
	tasksErr := s.tasks.Stop(grace)
	s.inbox.deliverer.Stop(grace)
	return errors.Join(engineErr, inboxErr, listenerErr, tasksErr)
}
