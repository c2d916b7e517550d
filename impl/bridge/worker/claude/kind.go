package claude

import (
	"errors"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Kind declares the worker that drives Claude Code.
var Kind = worker.Kind{
	Name:        "claude",
	OnPath:      true,
	OwnSettings: func() any { return defaultSettings() },
	New:         newWorker,
	Account:     account,
	Anonymous:   anonymous,
	Inherits:    product.Inherits,
	Resume:      resumeArgs,
	ModelPrefix: "claude-", // the CLI lists only its aliases, and takes any of Anthropic's ids
}

// ownSettings are the profile keys that only Claude Code has.
type ownSettings struct {
	// PassSampling sends temperature and top_p, which the vendor may refuse.
	PassSampling bool `yaml:"pass_sampling"`
	// Parked is how many processes may wait for the next step of their conversation.
	Parked int `yaml:"parked"`
	// Tools are the built-in tools of an agent job.
	Tools []string `yaml:"tools"`
}

func defaultSettings() *ownSettings {
	return &ownSettings{Parked: 4, Tools: []string{"Read", "Write", "Edit", "Bash", "Glob", "Grep"}}
}

// Check judges the values from the config file.
func (s *ownSettings) Check() error {
	if s.Parked < 0 {
		return errors.New("parked: cannot be below zero")
	}
	return nil
}

func own(settings worker.Settings) *ownSettings {
	if given, ok := settings.Own.(*ownSettings); ok {
		return given
	}
	return defaultSettings()
}
