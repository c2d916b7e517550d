package worker

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"time"
)

// Settings is the part of a profile that decides how its worker runs.
type Settings struct {
	// Profile is the profile's name, for messages.
	Profile string
	// Command is a path, or a name to look up in PATH at each start, so a CLI installed later is found.
	Command string
	// Args go to the CLI last, so they win over ours.
	Args []string
	// Env is added to the allow-listed part of the server's environment.
	Env map[string]string
	// Model is the CLI's own name for a model. Empty leaves the choice to the CLI.
	Model string
	// AllowOverage lets calls go on when they are paid for on top of a plan.
	AllowOverage bool
	// Own is the struct from the kind's OwnSettings, with the profile's values.
	Own any
	// ServerURL returns the address of this server, to which a worker must not send its calls. It may be nil.
	ServerURL func() string
	// ScratchDir is a private folder of this worker's, for its empty working folder and any files that it writes.
	ScratchDir string

	// Spares is how many idle processes wait for a new conversation. Zero starts each one cold.
	Spares int
	// IdleTimeout ends a warm process that nobody has used.
	IdleTimeout time.Duration
	// StallTimeout fails a call when the CLI says nothing for this long during start-up or inference.
	StallTimeout time.Duration

	// Allow approves what would otherwise be denied, in Claude Code's rule syntax: Bash(go test:*).
	Allow []string
	// Permissions is how much an agent job may do unasked.
	Permissions Permissions
}

// For returns the settings as an agent request changes them.
func (s Settings) For(request AgentRequest) Settings {
	s.Model = cmp.Or(request.Model, s.Model)
	s.Allow = slices.Concat(s.Allow, request.Allow)
	if request.ReadOnly {
		s.Permissions, s.Allow = PermissionsReadOnly, nil
	}
	return s
}

// IsOwnServer reports whether an address leads to this server. A worker that sent its calls there would make each wait
// for another like it.
func (s Settings) IsOwnServer(baseURL string) bool {
	if baseURL == "" || s.ServerURL == nil {
		return false
	}
	target, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	own, err := url.Parse(s.ServerURL())
	if err != nil {
		return false
	}
	host := target.Hostname()
	local := host == own.Hostname() || host == "localhost" || net.ParseIP(host).IsLoopback()
	return local && target.Port() == own.Port()
}

// Permissions is how much an agent job may do without asking.
type Permissions string

// The levels of Permissions.
const (
	// PermissionsReadOnly lets the agent look and change nothing.
	PermissionsReadOnly Permissions = "read-only"
	// PermissionsEdit is Claude's acceptEdits and Codex's workspace-write.
	PermissionsEdit Permissions = "edit"
	// PermissionsBypass turns off every check and sandbox of the CLI.
	PermissionsBypass Permissions = "bypass"
)
