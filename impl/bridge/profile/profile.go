package profile

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

const (
	probeTimeout = 20 * time.Second
	// problemLasts is how long a bad finding is believed before someone who asks gets a fresh look.
	problemLasts = 15 * time.Second
)

// Profile is a configured profile with its worker.
type Profile struct {
	Name   string
	Config config.Profile
	Worker worker.Worker
	// Account is the same for profiles that share a sign-in or key, and so a quota.
	Account string

	quota atomic.Pointer[Quota]
	// natives are the models that the file called program has listed.
	natives struct {
		sync.Mutex
		program string
		asked   time.Time
		names   []string
	}

	mu     sync.Mutex
	health worker.Health
	// probed is when health was found, and program which file it was found of.
	probed  time.Time
	program string
}

// Quota is what a CLI last said of its account's limits.
type Quota struct {
	worker.Quota
	ReportedAt time.Time
}

// New joins a profile's settings to its worker.
func New(name string, settings config.Profile, w worker.Worker) *Profile {
	return &Profile{Name: name, Config: settings, Worker: w, Account: account(settings)}
}

var (
	// accountVariable and accountArgument match the settings that choose who is billed.
	accountVariable = regexp.MustCompile(
		`API_KEY|_KEY$|_KEY_ID$|TOKEN$|BASE_URL|HOME$|CONFIG_DIR|^CLAUDE_CODE_USE_|^AWS_PROFILE$|PROJECT_ID$`)
	accountArgument = regexp.MustCompile(`provider|profile|base_url|apiKey|settings`)
)

func account(settings config.Profile) string {
	parts := [][]byte{[]byte(settings.Worker)}
	for _, name := range slices.Sorted(maps.Keys(settings.Env)) {
		if accountVariable.MatchString(name) {
			parts = append(parts, []byte(name), []byte(settings.Env[name]))
		}
	}
	if slices.ContainsFunc(settings.Args, accountArgument.MatchString) {
		parts = append(parts, fmt.Appendf(nil, "%q", settings.Args))
	}
	return models.Hash(parts...)
}

// Model is the name by which callers ask for the profile.
func (p *Profile) Model() string { return ModelPrefix + p.Name }

// Health starts the CLI only the first time, after it has been replaced, or to see whether a problem has been put right.
func (p *Profile) Health(ctx context.Context) worker.Health {
	p.mu.Lock()
	defer p.mu.Unlock()
	program := identify(p.Config.Program())
	if p.probed.IsZero() || program != p.program || p.health.Problem != nil && time.Since(p.probed) > problemLasts {
		// Others are waiting for the same finding.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		p.health, p.probed, p.program = p.Worker.Probe(ctx), time.Now(), program
	}
	return p.health
}

// identify changes when a command is installed, updated or removed.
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
	c := p.Config
	return models.Hash(fmt.Appendf(nil, "%q %q %q %q %q %q %t", c.Worker, c.Program(), c.Model, p.Health(ctx).Version,
		c.Args, c.Env, c.PassSampling))
}

// Quota is nil until the CLI has reported one.
func (p *Profile) Quota() *Quota { return p.quota.Load() }

// NoteQuota keeps a CLI's report.
func (p *Profile) NoteQuota(quota worker.Quota) { p.quota.Store(&Quota{quota, time.Now()}) }
