package profile

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

const listRetry = 30 * time.Second

// nativeName is wide enough for a provider's own ids, and cannot be taken for a flag.
var nativeName = regexp.MustCompile(`^\w[\w.:@/\[\]-]{0,199}$`)

// ModelOf is the name by which callers ask the profile for one of its CLI's own models.
func (p *Profile) ModelOf(native string) string { return p.Model() + "/" + native }

// NativeIn is the reverse of ModelOf, and is empty for any other name.
func (p *Profile) NativeIn(model string) string {
	if native, found := strings.CutPrefix(model, p.ModelOf("")); found {
		return native
	}
	return ""
}

// LetsChoose reports whether a caller may pick the CLI's model. A profile that sets one holds all but the owner to it.
func (p *Profile) LetsChoose(caller access.Principal) bool {
	return caller.IsOwner() || p.Config.Model == ""
}

// Natives lists the CLI's own models. It starts the CLI only the first time, or after it has been replaced.
// A CLI that cannot be started has none, and is tried again after listRetry; its calls say why.
func (p *Profile) Natives(ctx context.Context) []string {
	p.natives.Lock()
	defer p.natives.Unlock()
	if program := identify(p.Config.Program()); program != p.natives.program ||
		p.natives.names == nil && time.Since(p.natives.asked) > listRetry {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout) // others are waiting for the same list
		defer cancel()
		p.natives.names, _ = p.Worker.Models(ctx)
		p.natives.program, p.natives.asked = program, time.Now()
	}
	return p.natives.names
}

// Choose is Resolve that also takes one of a CLI's own models: as bridge/<profile>/<model>,
// or bare, for the first of the caller's profiles whose CLI has it.
func (s Set) Choose(ctx context.Context, caller access.Principal, model string) (_ *Profile, native string, err error) {
	p, unknown := s.Resolve(caller, model)
	if unknown == nil {
		return p, "", nil
	}
	if p = s.find(func(p *Profile) bool { return nativeName.MatchString(p.NativeIn(model)) }); p != nil {
		if !p.LetsChoose(caller) {
			return nil, "", problem.New(http.StatusForbidden, "profile_forbidden",
				"The profile %s serves only its own model. Ask for %s.", p.Name, p.Model())
		}
		return p, p.NativeIn(model), nil
	}
	if !nativeName.MatchString(model) || strings.HasPrefix(model, ModelPrefix) {
		return nil, "", unknown
	}
	for _, p := range slices.Concat(Set{s.Preferred()}, s).For(caller) {
		// Claude Code lists only its aliases, and takes any of Anthropic's ids.
		if p.LetsChoose(caller) &&
			(p.Config.Worker == config.WorkerClaude && strings.HasPrefix(model, "claude-") ||
				slices.Contains(p.Natives(ctx), model)) {
			return p, model, nil
		}
	}
	return nil, "", unknown
}
