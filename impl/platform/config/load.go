package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

// Flags are the settings given on the command line. They win over the environment, which wins over the file.
type Flags struct {
	File    string
	DataDir string
	Listen  string
}

// Load reads the configuration, and creates the data folder if it is missing.
// Without a named file it reads config.yaml in the data folder, if there is one.
func Load(flags Flags, getenv func(string) string) (Config, error) {
	c := Default()
	c.Encoder.Hub = cmp.Or(getenv("HF_ENDPOINT"), c.Encoder.Hub) // as for Hugging Face's own tools
	var err error
	if c.DataDir, err = dataFolder(cmp.Or(flags.DataDir, getenv(envPrefix+"_DATA_DIR"), "~/.switchboard")); err != nil {
		return c, fmt.Errorf("the data folder: %w", err)
	}

	named := cmp.Or(flags.File, getenv(envPrefix+"_CONFIG"))
	path := cmp.Or(named, filepath.Join(c.DataDir, "config.yaml"))
	text, err := os.ReadFile(path)
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return c, fmt.Errorf("the configuration: %w", err)
	}
	if err := c.decode(text); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	if err := c.override(getenv); err != nil {
		return c, err
	}
	c.Listen = cmp.Or(flags.Listen, c.Listen)
	if c.Encoder.Folder != "" {
		if c.Encoder.Folder, err = absolute(c.Encoder.Folder); err != nil {
			return c, fmt.Errorf("encoder.folder: %w", err)
		}
	}
	if err := c.check(); err != nil {
		return c, fmt.Errorf("the configuration is wrong:\n%w", err)
	}
	return c, nil
}

func dataFolder(path string) (string, error) {
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return RealFolder(path)
}

// The YAML library reports these two mistakes only as text, in which it names Go's types and quotes the start of the
// value, which may be a password.
var (
	unknownKey = regexp.MustCompile(`^field (.*) not found in type \S+$`)
	wrongType  = regexp.MustCompile(`(?s)^cannot unmarshal .* into (\S+)$`)
	// namesOnlyAKey matches the complaints that can be shown as they are.
	namesOnlyAKey = regexp.MustCompile(`^(unknown|mapping) key `)
)

// rewordTypeError words the library's complaints for a user. One that it does not recognise is given by its line alone,
// so that a new version of the library can make the message vaguer, but never make it quote a value.
func rewordTypeError(typeError *yaml.TypeError) error {
	var reworded []error
	for _, complaint := range typeError.Errors {
		line, text, _ := strings.Cut(complaint, ": ")
		if match := unknownKey.FindStringSubmatch(text); match != nil {
			text = fmt.Sprintf("unknown key %q", match[1])
		} else if match := wrongType.FindStringSubmatch(text); match != nil {
			text = expected(match[1])
		} else if !namesOnlyAKey.MatchString(text) && text != expectedShare {
			text = "the value does not fit its key"
		}
		reworded = append(reworded, fmt.Errorf("%s: %s", line, text))
	}
	return errors.Join(reworded...)
}

func (c *Config) decode(text []byte) error {
	err := yamlfile.Decode(text, c)
	if err == nil {
		err = checkWholeNumbers(text, reflect.TypeFor[Config]())
	}
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok {
		return rewordTypeError(typeError)
	}
	if err != nil {
		return err
	}
	for name, profile := range c.Profiles {
		if profile.Timeout == 0 && profile.Worker == "" { // a name with nothing after it is never decoded
			c.Profiles[name] = DefaultProfile("")
		}
	}
	return nil
}

// expected describes the values of a Go type.
func expected(goType string) string {
	switch {
	case goType == "time.Duration":
		return "expected a duration, such as 30s, 5m or, for two days, 48h"
	case strings.HasPrefix(goType, "int"):
		return "expected a whole number, without quotes"
	case goType == "bool":
		return "expected true or false"
	case goType == "string":
		return "expected one value"
	case goType[0] == '[':
		return "expected a list, such as [a, b]"
	default:
		return "expected keys with values"
	}
}
