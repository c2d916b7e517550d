package profile

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

const (
	probeTimeout = 20 * time.Second
	// reprobeAfter is how long a problem is reported without checking whether it has been put right.
	reprobeAfter = 15 * time.Second
)

// Profile is a configured profile with its worker.
type Profile struct {
	Name   string
	Config config.Profile
	Worker worker.Worker
	// Account is the same for profiles that share a sign-in or key, and so a quota.
	Account string
	// Slots is how many of the profile's jobs a server runs at once. It is zero if they take the server's own slots.
	Slots int

	kind    worker.Kind
	quotas  quotas
	natives nativeModels

	mu     sync.Mutex
	health worker.Health
	// probed is when health was found, and program identifies the file that was probed.
	probed  time.Time
	program string
}

// New joins a profile's settings to its worker.
func New(name string, settings config.Profile, w worker.Worker) *Profile {
	kind := kindNamed(settings.Worker)
	account := models.Hash(fmt.Appendf(nil, "%q %q", kind.Name, kind.Account(workerSettings(name, settings))))
	p := &Profile{Name: name, Config: settings, Worker: w, Account: account, kind: kind}
	if kind.Slots != nil {
		p.Slots = kind.Slots(workerSettings(name, settings))
	}
	return p
}

// Inferrer returns the worker if it can call a model alone, and else the refusal to give to the caller.
func (p *Profile) Inferrer() (worker.Inferrer, error) {
	if inferrer, ok := p.Worker.(worker.Inferrer); ok {
		return inferrer, nil
	}
	return nil, problem.New(http.StatusBadRequest, codeUnsupported,
		"The profile %s runs only agent jobs, since its worker is %s. Use another profile.", p.Name, p.kind.Name)
}

// Agent returns the worker if it can run agents, and else the refusal to give to the caller.
func (p *Profile) Agent() (worker.Agent, error) {
	if agent, ok := p.Worker.(worker.Agent); ok {
		return agent, nil
	}
	return nil, problem.New(http.StatusBadRequest, codeUnsupported,
		"The profile %s cannot run agent jobs, since its worker is %s. Use another profile.", p.Name, p.kind.Name)
}

const codeUnsupported = "unsupported_parameter"

// CheckPrompt refuses an agent's prompt that is longer than the worker takes.
func (p *Profile) CheckPrompt(prompt string) error {
	limit, length := p.kind.MaxPrompt, utf8.RuneCountInString(prompt)
	if limit == 0 || length <= limit {
		return nil
	}
	return problem.New(http.StatusRequestEntityTooLarge, "request_too_large",
		"The prompt has %d characters, and the worker %s takes at most %d. Put the text in a file for the agent to read.",
		length, p.kind.Name, limit)
}

// CheckTerms refuses an agent job if the worker runs no agents, or cannot enforce the job's permissions.
func (p *Profile) CheckTerms(readOnly bool) error {
	if _, err := p.Agent(); err != nil || p.kind.RefuseAgent == nil {
		return err
	}
	if err := p.kind.RefuseAgent(workerSettings(p.Name, p.Config).For(worker.AgentRequest{ReadOnly: readOnly})); err != nil {
		return problem.New(http.StatusBadRequest, codeUnsupported, "The profile %s cannot run this job: %v.", p.Name, err)
	}
	return nil
}

// CheckRequest refuses a model call that needs what the worker does not have.
func (p *Profile) CheckRequest(request turn.Request) error {
	if _, err := p.Inferrer(); err != nil || !request.MustSearch {
		return err
	}
	switch {
	case p.Ignores(turn.OptionLiveSearch) && p.Ignores(turn.OptionCachedSearch):
		return problem.New(http.StatusBadRequest, codeUnsupported,
			"tool_choice: it requires a search, and the profile %s has none.", p.Name)
	case request.Search == turn.SearchCached && p.Ignores(turn.OptionCachedSearch):
		return problem.New(http.StatusBadRequest, codeUnsupported,
			"tool_choice: it requires a search, and this profile has only a live one. Allow external_web_access.")
	}
	return nil
}

// ReadOnly reports whether the profile's agents may change nothing.
func (p *Profile) ReadOnly() bool { return p.Config.Permissions == config.PermissionsReadOnly }

// Ignores reports whether the profile's model calls go ahead without an option.
func (p *Profile) Ignores(option turn.Option) bool {
	inferrer, ok := p.Worker.(worker.Inferrer)
	return !ok || slices.Contains(inferrer.Ignores(), option)
}

// Anonymous reports whether the worker is known to add nothing of its user's to a prompt. In doubt it is false.
func (p *Profile) Anonymous() bool { return p.kind.Anonymous(workerSettings(p.Name, p.Config)) }

// ResumeCommand returns the command that opens one of the worker's sessions in a terminal, on a model that may be empty.
func (p *Profile) ResumeCommand(session, model string) ([]string, error) {
	if p.kind.Resume == nil {
		return nil, problem.New(http.StatusBadRequest, codeUnsupported,
			"The sessions of the worker %s cannot be opened in a terminal.", p.kind.Name)
	}
	settings := workerSettings(p.Name, p.Config).For(worker.AgentRequest{Model: model})
	program, err := exec.LookPath(settings.Command)
	if err != nil {
		return nil, problem.New(http.StatusServiceUnavailable, string(turn.FailCLIMissing),
			"There is no program %q.", settings.Command)
	}
	return append([]string{program}, p.kind.Resume(settings, session)...), nil
}

// Program is the command that starts the profile's CLI. It is empty if the worker calls a server.
func (p *Profile) Program() string {
	if p.kind.Remote {
		return ""
	}
	return p.Config.Program()
}

// Describe says what a probe found, as in "claude 2.1.0 at /usr/bin/claude".
func (p *Profile) Describe(health worker.Health) string {
	return strings.TrimSpace(p.Config.Worker+" "+health.Version) + " at " + health.Path
}

// Model is the name by which callers ask for the profile.
func (p *Profile) Model() string { return ModelPrefix + p.Name }

// Health starts the CLI only the first time, after it has been replaced, or to see whether a problem has been put right.
// A server can go away at any time, so it is asked again too.
func (p *Profile) Health(ctx context.Context) worker.Health {
	p.mu.Lock()
	defer p.mu.Unlock()
	program := identify(p.Program())
	mayHaveChanged := (p.health.Problem != nil || p.kind.Remote) && time.Since(p.probed) > reprobeAfter
	if p.probed.IsZero() || program != p.program || mayHaveChanged {
		// Other callers wait for this probe too, so it goes on if this one leaves.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		p.health, p.probed, p.program = p.Worker.Probe(ctx), time.Now(), program
	}
	return p.health
}

// identify returns a text that changes when a command is installed, updated or removed.
func identify(command string) string {
	path, err := exec.LookPath(command)
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// Revision is a SHA-256 over what decides how the profile answers.
func (p *Profile) Revision(ctx context.Context) string {
	c, health := p.Config, p.Health(ctx)
	return models.Hash(fmt.Appendf(nil, "%q %q %q %q %q %q %t", c.Worker, cmp.Or(p.Program(), health.Path), c.Model, health.Version,
		c.Args, c.Env, !p.Ignores(turn.OptionTemperature)))
}
