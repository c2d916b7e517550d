package profile

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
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

// nativeModels remembers the models that a worker has listed.
type nativeModels struct {
	mu sync.Mutex
	// program identifies the file that listed them.
	program string
	asked   time.Time
	listed  worker.Models
}

// Natives lists the worker's own models. It asks only the first time, or after the CLI has been replaced.
// A CLI that cannot be started has none, and is tried again after listRetry; its calls say why. A server's list is
// read again as often, since models come and go.
func (p *Profile) Natives(ctx context.Context) worker.Models {
	known := &p.natives
	known.mu.Lock()
	defer known.mu.Unlock()
	program := identify(p.Program())
	retry := (known.listed.Names == nil || p.kind.Remote) && time.Since(known.asked) > listRetry
	if program != known.program || retry {
		// Other callers wait for this list too, so it goes on if this one leaves.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		known.listed, _ = p.Worker.Models(ctx)
		known.program, known.asked = program, time.Now()
	}
	return known.listed
}

func (p *Profile) hasNative(ctx context.Context, model string) bool {
	if prefix := p.kind.ModelPrefix; prefix != "" && strings.HasPrefix(model, prefix) {
		return true
	}
	return slices.Contains(p.Natives(ctx).Names, model)
}

// Choose is Resolve that also takes one of a worker's own models: as bridge/<profile>/<model>,
// or bare, for the first of the caller's profiles whose worker has it.
func (s Set) Choose(ctx context.Context, caller access.Principal, model string) (_ *Profile, native string, err error) {
	p, notFound := s.Resolve(caller, model)
	if notFound == nil {
		return p, "", nil
	}
	p = s.find(func(p *Profile) bool { return nativeName.MatchString(p.NativeIn(model)) })
	if p != nil {
		if !p.LetsChoose(caller) {
			return nil, "", problem.New(http.StatusForbidden, "profile_forbidden",
				"The profile %s serves only its own model. Ask for %s.", p.Name, p.Model())
		}
		return p, p.NativeIn(model), nil
	}
	if !nativeName.MatchString(model) || strings.HasPrefix(model, ModelPrefix) {
		return nil, "", notFound
	}
	for _, p := range slices.Concat(Set{s.Preferred()}, s).For(caller) {
		if p.LetsChoose(caller) && p.hasNative(ctx, model) {
			return p, model, nil
		}
	}
	return nil, "", notFound
}
