// Package profile joins each configured profile to the worker that runs it.
package profile

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/worker"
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

// Runtime is what workers need from the program that runs them.
type Runtime struct {
	// ScratchDir holds a private folder for each profile.
	ScratchDir string
	Supervisor *process.Supervisor
	Log        *slog.Logger
	// ServerURL returns the server's own address. It may be nil.
	ServerURL func() string
	// Substitute may return a worker to take the place of the one that the profile's kind would make. It may be nil.
	Substitute func(worker.Settings) worker.Worker
}

// NewSet makes a worker for each profile. It starts no process.
func NewSet(profiles map[string]config.Profile, runtime Runtime) Set {
	var set Set
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		settings := workerSettings(name, profiles[name])
		settings.ScratchDir = filepath.Join(runtime.ScratchDir, name)
		settings.ServerURL = runtime.ServerURL
		var w worker.Worker
		if runtime.Substitute != nil {
			w = runtime.Substitute(settings)
		}
		if w == nil {
			w = kindNamed(profiles[name].Worker).New(settings, runtime.Supervisor, runtime.Log.With("profile", name))
		}
		set = append(set, New(name, profiles[name], w))
	}
	return set
}

// Detect makes the profiles of a server that configures none: one named for each CLI on PATH, and the default, which
// runs the first of them that is signed in. With no CLI the default has the first kind, whose calls then say how to
// install it.
func Detect(ctx context.Context, runtime Runtime) Set {
	found := map[string]config.Profile{}
	var order []string
	for _, kind := range kinds {
		if _, err := exec.LookPath(kind.Name); kind.OnPath && err == nil {
			found[kind.Name], order = config.DefaultProfile(kind.Name), append(order, kind.Name)
		}
	}
	set, usual := NewSet(found, runtime), kinds[0].Name
	if len(order) > 0 {
		usual = order[0]
	}
	if len(order) > 1 { // asking a CLI takes a moment, so it is asked only if there is a choice
		if i := slices.IndexFunc(order, func(name string) bool { return set.Named(name).Health(ctx).Problem == nil }); i > 0 {
			usual = order[i]
		}
	}
	set = append(set, NewSet(map[string]config.Profile{Default: config.DefaultProfile(usual)}, runtime)...)
	slices.SortFunc(set, func(a, b *Profile) int { return strings.Compare(a.Name, b.Name) })
	return set
}

// Fallbacks returns the profiles that may take one's place, in order. Each is followed by its own fallbacks.
func (s Set) Fallbacks(p *Profile) Set {
	var found Set
	var follow func(*Profile)
	follow = func(from *Profile) {
		for _, name := range from.Config.Fallback {
			if next := s.Named(name); next != nil && next != p && !slices.Contains(found, next) {
				found = append(found, next)
				follow(next)
			}
		}
	}
	follow(p)
	return found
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

// Names lists the profiles' names. It is never nil.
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
		"There is no model or profile %.100q. Use %s followed by a profile (%s), or add the name to a profile's aliases.",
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
