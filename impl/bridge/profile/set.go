// Package profile joins each configured profile to the worker that runs it.
package profile

import (
	"log/slog"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/claude"
	"github.com/switchboard/switchboard/impl/bridge/worker/codex"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

const (
	// Default is the profile that a workflow step gets when it names none.
	Default = "default"
	// ModelPrefix and a profile's name make the name of a model.
	ModelPrefix = "bridge/"
)

// Set is the server's profiles, in order of name.
type Set []*Profile

// NewSet makes a worker for each profile. It starts no process.
func NewSet(
	profiles map[string]config.Profile, scratchDir string, supervisor *process.Supervisor, log *slog.Logger,
	newWorker func(worker.Settings) worker.Worker,
) Set {
	var set Set
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		c := profiles[name]
		settings := worker.Settings{
			Profile: name, Command: c.Program(), Args: c.Args, Env: c.Env, Model: c.Model, PassSampling: c.PassSampling,
			ScratchDir: filepath.Join(scratchDir, name),
			Spares:     c.Spares, Parked: c.Parked, IdleTimeout: c.IdleTimeout, StallTimeout: c.StallTimeout,
			Tools: c.Tools, Allow: c.Allow, Permissions: worker.Permissions(c.Permissions),
		}
		var w worker.Worker
		if newWorker != nil {
			w = newWorker(settings)
		}
		if w != nil {
			set = append(set, New(name, c, w))
		} else if c.Worker == config.WorkerCodex {
			set = append(set, New(name, c, codex.New(settings, supervisor, log)))
		} else {
			set = append(set, New(name, c, claude.New(settings, supervisor, log)))
		}
	}
	return set
}

// Detect gives the profiles of a server that configures none: one named for each CLI on PATH, and the default.
// With no CLI the default is Claude's, whose calls then say how to install it.
func Detect() map[string]config.Profile {
	profiles := map[string]config.Profile{Default: config.DefaultProfile(config.WorkerClaude)}
	for _, cli := range []string{config.WorkerCodex, config.WorkerClaude} {
		if _, err := exec.LookPath(cli); err == nil {
			profiles[cli], profiles[Default] = config.DefaultProfile(cli), config.DefaultProfile(cli)
		}
	}
	return profiles
}

// Named returns nil when there is no such profile.
func (s Set) Named(name string) *Profile {
	return s.find(func(p *Profile) bool { return p.Name == name })
}

func (s Set) find(matches func(*Profile) bool) *Profile {
	if i := slices.IndexFunc(s, matches); i >= 0 {
		return s[i]
	}
	return nil
}

// Preferred is the default profile or, without one, the first. The set must not be empty.
func (s Set) Preferred() *Profile {
	if p := s.Named(Default); p != nil {
		return p
	}
	return s[0]
}

// For returns the profiles that a principal may use.
func (s Set) For(caller access.Principal) Set {
	return slices.DeleteFunc(slices.Clone(s), func(p *Profile) bool { return !caller.MayUse(p.Name) })
}

// Sharing returns the profiles that draw on one account.
func (s Set) Sharing(account string) Set {
	return slices.DeleteFunc(slices.Clone(s), func(p *Profile) bool { return p.Account != account })
}

// Names is never nil.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, p := range s {
		names[i] = p.Name
	}
	return names
}

// Resolve finds the profile behind a model's name: bridge/<profile>, an alias, or the profile's bare name, in any
// letter case.
func (s Set) Resolve(caller access.Principal, model string) (*Profile, error) {
	same := func(name string) bool { return strings.EqualFold(name, model) }
	for _, matches := range []func(*Profile) bool{
		func(p *Profile) bool { return p.Model() == model },
		func(p *Profile) bool { return slices.ContainsFunc(p.Config.Aliases, same) },
		func(p *Profile) bool { return same(p.Model()) || same(p.Name) },
	} {
		if p := s.find(matches); p != nil {
			return p, nil
		}
	}
	return nil, problem.New(http.StatusNotFound, "model_not_found",
		"There is no model %.100q. Use %s followed by a profile (%s), or add the name to a profile's aliases.",
		model, ModelPrefix, strings.Join(s.For(caller).Names(), ", "))
}

// Close ends every warm process.
func (s Set) Close() {
	var closing sync.WaitGroup
	for _, p := range s {
		closing.Go(p.Worker.Close)
	}
	closing.Wait()
}
