package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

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

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type \S+`)
	// The library quotes the start of the value, which may be a password.
	wrongType = regexp.MustCompile("(?s)cannot unmarshal !!\\w+ (?:`.*?` )?into (\\S+)")
)

func (c *Config) decode(text []byte) error {
	if err := yamlfile.Decode(text, c); err != nil {
		return errors.New(wrongType.ReplaceAllStringFunc(unknownKey.ReplaceAllString(err.Error(), `unknown key "$1"`),
			expected))
	}
	for name, profile := range c.Profiles {
		if profile.Timeout == 0 && profile.Worker == "" { // a name with nothing after it is never decoded
			c.Profiles[name] = DefaultProfile("")
		}
	}
	return nil
}

// expected rewords the library's complaint about a value's type.
func expected(complaint string) string {
	switch goType := wrongType.FindStringSubmatch(complaint)[1]; {
	case goType == "time.Duration":
		return "expected a duration, such as 30s or 5m"
	case goType == "int":
		return "expected a whole number"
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
