package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
)

// TLS names the PEM files with which a listener serves HTTPS. Without them it serves HTTP.
type TLS struct {
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
}

// Retention says for how many days things are kept. Zero is for ever.
type Retention struct {
	JobDays     int `yaml:"job_days"`
	PayloadDays int `yaml:"payload_days"`
	MessageDays int `yaml:"message_days"`
}

// maxRetentionDays is far below the number of days at which date arithmetic overflows, which would delete everything.
const maxRetentionDays = 36_500

// NodeName tells this server from the others on its database, and is the same after a restart.
// It is empty on SQLite, which has no others.
func (c *Config) NodeName() string {
	if c.Database == "" {
		return ""
	}
	host, _ := os.Hostname() // without one the folder alone must do
	folder := sha256.Sum256([]byte(c.DataDir))
	return cmp.Or(c.Node, fmt.Sprintf("%s-%.3x", host, folder))
}

// Scheme is that of the listener's URLs.
func (t TLS) Scheme() string {
	if t.CertFile != "" {
		return "https"
	}
	return "http"
}

func (c *Config) checkOperations() error {
	var faults []error
	c.Database = strings.TrimSpace(c.Database)
	isPostgres := strings.HasPrefix(c.Database, "postgres://") || strings.HasPrefix(c.Database, "postgresql://")
	if c.Database != "" && !isPostgres { // the error does not repeat the value, which may hold a password
		faults = append(faults,
			errors.New("database: must be a URL that starts with postgres://. Leave it out for SQLite in the data folder"))
	}
	for key, files := range map[string]TLS{"tls": c.TLS, "public_tls": c.PublicTLS} {
		if (files.CertFile == "") != (files.KeyFile == "") {
			faults = append(faults, fmt.Errorf("%s: needs both cert_file and key_file", key))
		}
	}
	for key, days := range map[string]int{
		"job_days": c.Retention.JobDays, "payload_days": c.Retention.PayloadDays, "message_days": c.Retention.MessageDays,
	} {
		if days < 0 || days > maxRetentionDays {
			faults = append(faults,
				fmt.Errorf("retention.%s: must be from 1 to %d, or 0 to keep everything", key, maxRetentionDays))
		}
	}
	return errors.Join(faults...)
}
