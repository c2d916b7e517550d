package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// WorkerKind is what a kind of worker declares to the config file.
type WorkerKind struct {
	Name string
	// NamesProfile gives this kind to a profile of the same name that has no key "worker".
	NamesProfile bool
	// Settings returns a pointer to a struct with the defaults of the kind's own keys. It may be nil.
	Settings func() any
}

var workerKinds []WorkerKind

// RegisterWorker adds a kind of worker. The first is the default. Call it only from an init function.
func RegisterWorker(kind WorkerKind) { workerKinds = append(workerKinds, kind) }

func workerNames() []string {
	var names []string
	for _, kind := range workerKinds {
		names = append(names, kind.Name)
	}
	return names
}

// defaultWorker is the kind of a profile that names none.
func defaultWorker(profile string) string {
	for _, kind := range workerKinds {
		if kind.NamesProfile && strings.EqualFold(profile, kind.Name) {
			return kind.Name
		}
	}
	if len(workerKinds) == 0 {
		return ""
	}
	return workerKinds[0].Name
}

// WorkerSettings returns the struct with the keys that only the profile's kind has, or nil if it has none.
func (p Profile) WorkerSettings() any { return p.byKind[p.Worker] }

// defaultWorkerSettings has an entry for every kind, since a profile's kind is not settled until the variables have
// been read.
func defaultWorkerSettings() map[string]any {
	byKind := map[string]any{}
	for _, kind := range workerKinds {
		if kind.Settings != nil {
			byKind[kind.Name] = kind.Settings()
		}
	}
	return byKind
}

// decodeWorkerSettings gives each key to the kinds that declare it, and refuses one that no kind declares.
func (p *Profile) decodeWorkerSettings(values map[string]yaml.Node) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value, declared := values[key], false
		for _, settings := range p.byKind {
			for field, member := range reflect.ValueOf(settings).Elem().Fields() {
				if field.Tag.Get("yaml") != key {
					continue
				}
				declared = true
				if err := value.Decode(member.Addr().Interface()); err != nil {
					return err
				}
			}
		}
		if !declared {
			return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: unknown key %q", value.Line, key)}}
		}
	}
	return nil
}

// checkForeignKeys refuses the keys of a kind that a profile gets only by asking for it. A profile with a base_url and no
// worker would otherwise send its calls to the default CLI.
func (p *Profile) checkForeignKeys(key string) error {
	for _, kind := range workerKinds {
		if kind.NamesProfile || kind.Settings == nil || kind.Name == p.Worker || p.byKind[kind.Name] == nil {
			continue
		}
		defaults := reflect.ValueOf(kind.Settings()).Elem()
		for field, member := range reflect.ValueOf(p.byKind[kind.Name]).Elem().Fields() {
			if !reflect.DeepEqual(member.Interface(), defaults.FieldByIndex(field.Index).Interface()) {
				return fmt.Errorf("%s.%s: it needs worker: %s", key, field.Tag.Get("yaml"), kind.Name)
			}
		}
	}
	return nil
}

// overrideWorkerSettings applies the variables of the keys that the kinds declare.
func (c *Config) overrideWorkerSettings(getenv func(string) string) error {
	for name, profile := range c.Profiles {
		prefix := envPrefix + "_PROFILES_" + strings.ToUpper(envName.Replace(name))
		for _, settings := range profile.byKind {
			if err := overrideParts(reflect.ValueOf(settings).Elem(), prefix, getenv); err != nil {
				return err
			}
		}
	}
	return nil
}
