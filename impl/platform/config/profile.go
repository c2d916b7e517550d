package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// PermissionsReadOnly is the level of permissions at which an agent changes nothing.
const PermissionsReadOnly = "read-only"

// Who may run agents on a profile.
const (
	AgentAccessOwner      = "owner"
	AgentAccessPrincipals = "principals"
)

var (
	profileName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	allowRule   = regexp.MustCompile(`(?s)^(mcp__\S+|[A-Z]\w*(\(.*\))?)$`)
)

// Profile is one way of running a worker. Callers name it as the model bridge/<name>.
type Profile struct {
	Worker       string            `yaml:"worker"`
	Command      string            `yaml:"command"`
	Args         []string          `yaml:"args"`
	Env          map[string]string `yaml:"env"`
	Model        string            `yaml:"model"`
	Aliases      []string          `yaml:"aliases"`
	AllowOverage bool              `yaml:"allow_overage"`
	// Fallback names the profiles that take this one's place, in order, when it cannot serve.
	Fallback []string `yaml:"fallback"`
	// Reserve is the share of each quota window that background jobs leave alone.
	Reserve Share `yaml:"reserve"`

	Spares       int           `yaml:"spares"`
	IdleTimeout  time.Duration `yaml:"idle_timeout"`
	StallTimeout time.Duration `yaml:"stall_timeout"`

	Workspace   string   `yaml:"workspace"`
	AgentAccess string   `yaml:"agent_access"`
	Permissions string   `yaml:"permissions"`
	Allow       []string `yaml:"allow"`
	// ApprovalTimeout is how long a request waits for a person before it is denied.
	ApprovalTimeout time.Duration `yaml:"approval_timeout"`
	Worktree        Worktree      `yaml:"worktree"`

	Timeout time.Duration `yaml:"timeout"`
	// MaxTurns is zero by default, which means 100 for a waiting call and no limit in the background.
	MaxTurns       int `yaml:"max_turns"`
	MaxOutputBytes int `yaml:"max_output_bytes"`
	MaxSubagents   int `yaml:"max_subagents"`

	// byKind holds the keys that belong to one kind of worker, by that kind's name.
	byKind map[string]any
}

// Worktree says what a fresh worktree needs before an agent can build in it.
type Worktree struct {
	// Submodules fills those that the user's own checkout has filled.
	Submodules bool `yaml:"submodules"`
	// Copy has patterns of files that git does not track, from the job's folder.
	Copy []string `yaml:"copy"`
	// Setup is a shell command.
	Setup string `yaml:"setup"`
}

// IsAllowRule reports whether a text has the form of a rule in a profile's or a job's allow list.
func IsAllowRule(rule string) bool { return allowRule.MatchString(strings.TrimSpace(rule)) }

// DefaultProfile is a profile that sets nothing but its worker.
func DefaultProfile(worker string) Profile {
	return Profile{
		Worker:          worker,
		Spares:          2,
		IdleTimeout:     10 * time.Minute,
		StallTimeout:    2 * time.Minute,
		AgentAccess:     AgentAccessOwner,
		Permissions:     "edit",
		ApprovalTimeout: 24 * time.Hour,
		Worktree:        Worktree{Submodules: true},
		Timeout:         4 * time.Hour,
		MaxOutputBytes:  2_000_000,
		MaxSubagents:    8,
		byKind:          defaultWorkerSettings(),
	}
}

// UnmarshalYAML starts from the defaults.
func (p *Profile) UnmarshalYAML(decode func(any) error) error {
	type plain Profile
	keys := struct {
		Common plain                `yaml:",inline"`
		Others map[string]yaml.Node `yaml:",inline"`
	}{Common: plain(DefaultProfile(""))}
	if err := decode(&keys); err != nil {
		return err
	}
	*p = Profile(keys.Common)
	return p.decodeWorkerSettings(keys.Others)
}

// Program is the command that starts the profile's CLI.
func (p Profile) Program() string { return cmp.Or(p.Command, p.Worker) }

func (c *Config) checkProfiles() error {
	var faults []error
	aliased := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Profiles)) {
		profile, key := c.Profiles[name], "profiles."+name
		if !profileName.MatchString(name) {
			faults = append(faults, fmt.Errorf("%s: a name is 1 to 64 letters, digits, _ or -", key))
		}
		if profile.Worker == "" {
			profile.Worker = defaultWorker(name)
		}
		for _, alias := range profile.Aliases {
			if other, taken := aliased[strings.ToLower(alias)]; taken && other != name {
				faults = append(faults, fmt.Errorf("%s.aliases: %q also names the profile %s", key, alias, other))
			}
			aliased[strings.ToLower(alias)] = name
		}
		faults = append(faults, profile.check(key), profile.checkWorkspace(key, c.DataDir))
		faults = append(faults, c.spellFallbacks(key, profile.Fallback))
		c.Profiles[name] = profile
	}
	return errors.Join(append(faults, c.checkFallbackCycles())...)
}

func (p *Profile) check(key string) error {
	faults := []error{
		oneOf(key+".worker", &p.Worker, workerNames()...),
		p.checkForeignKeys(key),
		oneOf(key+".agent_access", &p.AgentAccess, AgentAccessOwner, AgentAccessPrincipals),
		oneOf(key+".permissions", &p.Permissions, PermissionsReadOnly, "edit", "bypass"),
		positive(key+".idle_timeout", p.IdleTimeout),
		positive(key+".stall_timeout", p.StallTimeout),
		positive(key+".approval_timeout", p.ApprovalTimeout),
		positive(key+".timeout", p.Timeout),
		positive(key+".max_output_bytes", p.MaxOutputBytes),
		positive(key+".max_subagents", p.MaxSubagents),
	}
	if min(p.Spares, p.MaxTurns) < 0 {
		faults = append(faults, fmt.Errorf("%s: spares and max_turns cannot be below zero", key))
	}
	if own, ok := p.WorkerSettings().(interface{ Check() error }); ok {
		if err := own.Check(); err != nil {
			faults = append(faults, fmt.Errorf("%s.%w", key, err))
		}
	}
	for _, rule := range p.Allow {
		if !IsAllowRule(rule) {
			faults = append(faults,
				fmt.Errorf("%s.allow: a rule names its tool, as in Bash(go vet ./...) or Bash(go test:*)", key))
		}
	}
	for _, pattern := range p.Worktree.Copy {
		if _, err := filepath.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			faults = append(faults, fmt.Errorf(
				"%s.worktree.copy: %q must be a path or pattern inside the job's folder, such as .env", key, pattern))
		}
	}
	// The CLI runs in another folder, where a relative path would mean something else.
	if strings.ContainsRune(p.Command, filepath.Separator) {
		var err error
		p.Command, err = absolute(p.Command)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// checkWorkspace leaves the workspace as a real path, so that folders can be compared with it.
func (p *Profile) checkWorkspace(key, dataDir string) (err error) {
	shared := p.AgentAccess == AgentAccessPrincipals
	if p.Workspace == "" {
		if shared {
			return fmt.Errorf("%s.agent_access: principals needs a workspace", key)
		}
		return nil
	}
	p.Workspace, err = absolute(p.Workspace)
	if err == nil {
		p.Workspace, err = RealFolder(p.Workspace)
	}
	if err != nil {
		return fmt.Errorf("%s.workspace: %w", key, err)
	}
	if shared && Contains(p.Workspace, dataDir) {
		return fmt.Errorf("%s.workspace: it contains the data folder, and so the owner's token; with agent_access: "+
			"principals, move one of them", key)
	}
	return nil
}

// absolute also expands a leading ~, which no shell has seen in a file.
func absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}

// RealFolder resolves the links in the path of a folder that must exist.
func RealFolder(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		if info, err := os.Stat(resolved); err == nil && info.IsDir() {
			return resolved, nil
		}
	}
	return "", fmt.Errorf("%s is not a folder", path)
}

// Contains reports whether path is folder or lies below it. Both must be absolute and free of links.
func Contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
