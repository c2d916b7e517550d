// Package config reads the machine's settings: a YAML file, overridden by SWITCHBOARD_* variables.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"
)

// MinSecretKey is the least number of characters in a secret key.
const MinSecretKey = 32

// Config is every setting. docs/configuration.md describes each key.
type Config struct {
	// DataDir comes from the command line or the environment, since the file is looked for in it.
	DataDir string `yaml:"-"`

	// Database is a PostgreSQL URL, or empty for SQLite.
	Database string `yaml:"database"`
	Node     string `yaml:"node"`

	TLS            TLS       `yaml:"tls"`
	Listen         string    `yaml:"listen"`
	PublicListen   string    `yaml:"public_listen"`
	PublicTLS      TLS       `yaml:"public_tls"`
	TrustedProxies []Network `yaml:"trusted_proxies"`
	SecretKey      string    `yaml:"secret_key"`
	AllowedHosts   []string  `yaml:"allowed_hosts"`
	AllowedOrigins []string  `yaml:"allowed_origins"`

	RequestsPerMinute          int `yaml:"requests_per_minute"`
	AnonymousRequestsPerMinute int `yaml:"anonymous_requests_per_minute"`

	Concurrency   int           `yaml:"concurrency"`
	QueueLimit    int           `yaml:"queue_limit"`
	WaitTimeout   time.Duration `yaml:"wait_timeout"`
	KeepAlive     time.Duration `yaml:"keep_alive"`
	ShutdownGrace time.Duration `yaml:"shutdown_grace"`

	Log       Log                `yaml:"log"`
	Profiles  map[string]Profile `yaml:"profiles"`
	Encoder   Encoder            `yaml:"encoder"`
	Inbox     Inbox              `yaml:"inbox"`
	Notify    Notify             `yaml:"notify"`
	Retention Retention          `yaml:"retention"`
}

// Encoder says where the sentence encoder comes from.
type Encoder struct {
	// Folder holds a model to use in place of a downloaded one.
	Folder string `yaml:"folder"`
	// Hub is the address of Hugging Face, or of a mirror.
	Hub string `yaml:"hub"`
}

// Log says how the server logs.
type Log struct {
	Level slog.Level `yaml:"level"`
	// Format is text or json.
	Format string `yaml:"format"`
}

// Default is the configuration of a server with no file.
func Default() Config {
	return Config{
		Listen:                     "127.0.0.1:8766",
		RequestsPerMinute:          1200,
		AnonymousRequestsPerMinute: 300,
		Concurrency:                4,
		QueueLimit:                 1000,
		WaitTimeout:                5 * time.Minute,
		KeepAlive:                  5 * time.Second,
		ShutdownGrace:              10 * time.Second,
		Log:                        Log{Format: "text"},
		Encoder:                    Encoder{Hub: "https://huggingface.co"},
		Inbox:                      defaultInbox(),
	}
}

// check tidies what has only one meaning, and reports every key whose value cannot work.
func (c *Config) check() error {
	faults := []error{
		address("listen", c.Listen),
		positive("requests_per_minute", c.RequestsPerMinute),
		positive("anonymous_requests_per_minute", c.AnonymousRequestsPerMinute),
		positive("concurrency", c.Concurrency),
		positive("queue_limit", c.QueueLimit),
		positive("wait_timeout", c.WaitTimeout),
		positive("keep_alive", c.KeepAlive),
		positive("shutdown_grace", c.ShutdownGrace),
		oneOf("log.format", &c.Log.Format, "text", "json"),
		optionalURL("encoder.hub", c.Encoder.Hub, "https", "http"),
		c.checkProfiles(),
		c.checkInbox(),
		c.checkOperations(),
	}
	if c.SecretKey != "" && len(c.SecretKey) < MinSecretKey {
		faults = append(faults, fmt.Errorf("secret_key: needs %d characters or more", MinSecretKey))
	}
	for _, host := range c.AllowedHosts {
		if strings.ContainsAny(host, "/* ") {
			faults = append(faults, fmt.Errorf("allowed_hosts: %q is not a host name, such as example.com", host))
		}
	}
	for _, origin := range c.AllowedOrigins {
		if parsed, err := url.Parse(origin); err != nil || parsed.Host == "" || strings.Trim(parsed.Path, "/") != "" {
			faults = append(faults, fmt.Errorf("allowed_origins: %q is not an origin, such as https://example.com", origin))
		}
	}
	return errors.Join(faults...)
}

func address(key, value string) error {
	if _, _, err := net.SplitHostPort(value); err != nil {
		return fmt.Errorf("%s: %q is not a host and port, such as 127.0.0.1:8766", key, value)
	}
	return nil
}

func positive[N int | time.Duration](key string, value N) error {
	if value <= 0 {
		return fmt.Errorf("%s: must be above zero", key)
	}
	return nil
}

// oneOf takes a choice in any letter case, and leaves it spelt as it is listed.
func oneOf(key string, value *string, choices ...string) error {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(*value), choice) {
			*value = choice
			return nil
		}
	}
	return fmt.Errorf("%s: %q is not one of %s", key, *value, strings.Join(choices, ", "))
}
