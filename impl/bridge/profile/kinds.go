package profile

import (
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/acp"
	"github.com/switchboard/switchboard/impl/bridge/worker/claude"
	"github.com/switchboard/switchboard/impl/bridge/worker/codex"
	"github.com/switchboard/switchboard/impl/bridge/worker/endpoint"
	"github.com/switchboard/switchboard/impl/platform/config"
)

// kinds are the kinds of worker, and this is the only place that lists them. The first is the default.
var kinds = []worker.Kind{claude.Kind, codex.Kind, endpoint.Kind, acp.Kind}

// The config package lies below the workers, so it is told of them here.
func init() {
	for _, kind := range kinds {
		config.RegisterWorker(config.WorkerKind{Name: kind.Name, NamesProfile: kind.OnPath, Settings: kind.OwnSettings})
	}
}

// Inherited reports whether any kind of worker takes a variable from the server's environment.
func Inherited(variable string) bool {
	return slices.ContainsFunc(kinds, func(kind worker.Kind) bool { return kind.Inherits != nil && kind.Inherits(variable) })
}

// kindNamed panics on an unknown name, which the config package has refused by then.
func kindNamed(name string) worker.Kind {
	for _, kind := range kinds {
		if kind.Name == name {
			return kind
		}
	}
	panic("there is no kind of worker named " + name)
}

// workerSettings is the part of a profile that its worker gets, without what comes from the Runtime.
func workerSettings(name string, c config.Profile) worker.Settings {
	return worker.Settings{
		Profile:      name,
		Command:      c.Program(),
		Args:         c.Args,
		Env:          c.Env,
		Model:        c.Model,
		AllowOverage: c.AllowOverage,
		Own:          c.WorkerSettings(),
		Spares:       c.Spares,
		IdleTimeout:  c.IdleTimeout,
		StallTimeout: c.StallTimeout,
		Allow:        c.Allow,
		Permissions:  worker.Permissions(c.Permissions),
	}
}
