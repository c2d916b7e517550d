package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Share is a part of a whole, from 0 to 1. It is written as 20% or as 0.2.
type Share float64

const expectedShare = "expected a share below the whole; write it as 20% or 0.2"

// UnmarshalYAML refuses a bare 20, which could be meant either way.
func (s *Share) UnmarshalYAML(node *yaml.Node) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(node.Value), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		value /= 100
	}
	if isShare := value >= 0 && value < 1; err != nil || !isShare {
		return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %s", node.Line, expectedShare)}}
	}
	*s = Share(value)
	return nil
}

// spellFallbacks replaces each name with the profile's own spelling of it.
func (c *Config) spellFallbacks(key string, fallbacks []string) error {
	names := slices.Sorted(maps.Keys(c.Profiles))
	for i, written := range fallbacks {
		name := strings.TrimSpace(written)
		found := slices.Index(names, strings.TrimPrefix(name, "bridge/"))
		if found < 0 {
			found = slices.IndexFunc(names, func(other string) bool {
				return strings.EqualFold(other, name) || strings.EqualFold("bridge/"+other, name)
			})
		}
		if found < 0 {
			return fmt.Errorf("%s.fallback: there is no profile %q; add it, or choose from %s",
				key, written, strings.Join(names, ", "))
		}
		fallbacks[i] = names[found]
	}
	return nil
}

func (c *Config) checkFallbackCycles() error {
	sound := map[string]bool{}
	var follow func(path []string, name string) error
	follow = func(path []string, name string) error {
		if start := slices.Index(path, name); start >= 0 {
			return fmt.Errorf("profiles.%s.fallback: it leads back to itself (%s -> %s); take one of them out",
				name, strings.Join(path[start:], " -> "), name)
		}
		if sound[name] {
			return nil
		}
		for _, next := range c.Profiles[name].Fallback {
			if err := follow(append(path, name), next); err != nil {
				return err
			}
		}
		sound[name] = true
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.Profiles)) {
		if err := follow(nil, name); err != nil {
			return err
		}
	}
	return nil
}
