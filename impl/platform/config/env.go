package config

import (
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

const envPrefix = "SWITCHBOARD"

var envName = strings.NewReplacer("-", "_", ".", "_")

// override applies the variable of each key: inbox.smtp.password has SWITCHBOARD_INBOX_SMTP_PASSWORD.
func (c *Config) override(getenv func(string) string) error {
	if err := override(reflect.ValueOf(c).Elem(), envPrefix, getenv); err != nil {
		return err
	}
	return c.overrideWorkerSettings(getenv)
}

// UnknownVariable says what is wrong with one of UnknownVariables.
const UnknownVariable = "is ignored, since it names no key of the configuration: check its spelling"

// UnknownVariables returns the names in an environment that look like ours and set nothing. It passes over those that hold a
// client's token, which users name as they like.
func (c *Config) UnknownVariables(environ []string) (unknown []string) {
	known := map[string]bool{envPrefix + "_CONFIG": true, envPrefix + "_DATA_DIR": true, envPrefix + "_URL": true}
	_ = c.override(func(name string) string { // with no value, nothing is changed and nothing can fail
		known[name] = true
		return ""
	})
	for _, variable := range environ {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, envPrefix+"_") && !known[name] && !strings.HasSuffix(name, "_TOKEN") {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

func override(value reflect.Value, name string, getenv func(string) string) error {
	if text := getenv(name); text != "" && name != envPrefix {
		if err := setFromText(value, text); err != nil {
			return fmt.Errorf("%s does not hold a value of the right kind for its key", name)
		}
	}
	return overrideParts(value, name, getenv)
}

func overrideParts(value reflect.Value, name string, getenv func(string) string) error {
	below := func(key string) string { return name + "_" + strings.ToUpper(envName.Replace(key)) }
	switch value.Kind() {
	case reflect.Struct:
		for field, member := range value.Fields() {
			key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			var err error
			if option == "inline" {
				err = overrideParts(member, name, getenv)
			} else if key != "" && key != "-" {
				err = override(member, below(key), getenv)
			}
			if err != nil {
				return err
			}
		}
	case reflect.Map:
		for _, key := range value.MapKeys() {
			entry := reflect.New(value.Type().Elem()).Elem()
			entry.Set(value.MapIndex(key))
			if err := override(entry, below(key.String()), getenv); err != nil {
				return err
			}
			value.SetMapIndex(key, entry)
		}
	default:
	}
	return nil
}

// setFromText reads a string as it is, a list as comma-separated, and anything else as YAML.
func setFromText(value reflect.Value, text string) error {
	if value.Kind() == reflect.String {
		value.SetString(text)
		return nil
	}
	if value.Kind() == reflect.Slice && !strings.HasPrefix(text, "[") {
		text = "[" + text + "]"
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(value.Addr().Interface()); err != nil {
		return err
	}
	return checkWholeNumbers([]byte(text), value.Type())
}
