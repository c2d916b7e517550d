// Package endpoint is the worker that calls an OpenAI-compatible server, such as Ollama, llama.cpp or a vendor's API.
package endpoint

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Kind declares the worker.
var Kind = worker.Kind{
	Name:        "openai",
	Remote:      true,
	OwnSettings: func() any { return &Settings{Concurrency: 4} },
	New:         newWorker,
	Account:     func(s worker.Settings) []string { return []string{own(s).BaseURL, own(s).APIKey} },
	Anonymous:   func(worker.Settings) bool { return true },
	Slots:       func(s worker.Settings) int { return own(s).Concurrency },
}

// Settings are the profile keys that only this kind has.
type Settings struct {
	// BaseURL is what comes before /chat/completions.
	BaseURL string `yaml:"base_url"`
	APIKey  string `yaml:"api_key"`
	// Concurrency is how many calls one server makes at once.
	Concurrency int `yaml:"concurrency"`
	// Efforts are the levels of reasoning that the model takes. A model that has none refuses to be told one.
	Efforts []string `yaml:"efforts"`
	// ContextWindow is told to clients. It is zero when unknown.
	ContextWindow  int    `yaml:"context_window"`
	EmbeddingModel string `yaml:"embedding_model"`
}

func own(s worker.Settings) *Settings { return s.Own.(*Settings) }

// Check also takes an address that was copied with the route's own path, or with a slash at its end.
func (s *Settings) Check() error {
	s.BaseURL = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(s.BaseURL), "/"), chatPath)
	s.APIKey = strings.TrimSpace(s.APIKey)
	address, err := url.Parse(s.BaseURL)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("base_url: it must be an address such as http://127.0.0.1:11434/v1")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return errors.New("base_url: it takes no password or query; a key goes in api_key")
	case strings.ContainsFunc(s.APIKey, unicode.IsControl):
		return errors.New("api_key: it has a line break or another control character in it")
	case s.Concurrency < 1:
		return errors.New("concurrency: it must be above zero")
	case s.ContextWindow < 0:
		return errors.New("context_window: it cannot be below zero")
	}
	for i := range s.Efforts {
		if s.Efforts[i] = strings.ToLower(s.Efforts[i]); !turn.IsEffort(s.Efforts[i]) {
			return fmt.Errorf("efforts: %q is not none, minimal, low, medium, high, xhigh or max", s.Efforts[i])
		}
	}
	return nil
}
