package worker

import (
	"log/slog"

	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

// Kind declares a kind of worker. It is all that the rest of the server knows of one.
// What its workers can do follows from whether they are Inferrers, Agents or both.
type Kind struct {
	// Name is the value of a profile's key "worker".
	Name string
	// OnPath says that the kind runs a program of the same name. A server with no profiles looks for that program,
	// and a profile of that name has this kind unless it names another.
	OnPath bool
	// Remote says that the kind starts no program, and calls a server.
	Remote bool
	// OwnSettings returns a pointer to a struct with the defaults of the profile keys that only this kind has, each
	// with a yaml tag. If the struct has a method Check() error, it judges the values. OwnSettings may be nil.
	OwnSettings func() any
	// New returns the worker of one profile. It starts nothing.
	New func(Settings, *process.Supervisor, *slog.Logger) Worker

	// Account lists whatever in the settings chooses who is billed. Profiles with equal lists share their limits.
	Account func(Settings) []string
	// Anonymous reports whether the worker is known to add nothing of its user's to a prompt, such as an email
	// address or private instructions. In doubt it is false.
	Anonymous func(Settings) bool
	// Inherits reports whether the worker takes a variable from the server's environment. It may be nil.
	Inherits func(variable string) bool
	// Resume returns the arguments with which the kind's program opens a session in a terminal. It may be nil.
	Resume func(settings Settings, session string) []string
	// Slots is how many of a profile's jobs run at once, apart from the server's own slots. It is nil for a kind whose
	// jobs take those.
	Slots func(Settings) int
	// RefuseAgent says why an agent cannot be held to the settings, or returns nil. It may be nil.
	RefuseAgent func(Settings) error
	// ModelPrefix begins the names of models that the worker takes even though it does not list them. It may be empty.
	ModelPrefix string
	// MaxPrompt is the most characters in an agent's prompt. Zero means that the worker has no limit of its own.
	MaxPrompt int
}
