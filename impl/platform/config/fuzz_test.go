package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Any file and any variable give either a refusal in words or settings that pass the checks again.
func FuzzSettings(f *testing.F) {
	f.Add("listen: :1\nlog: {level: debug}\nprofiles:\n  a: &a {worker: Codex, env: {A: b}, aliases: [x]}\n  b:\n",
		"PROFILES_A_ARGS", "-c, x")
	f.Add("inbox:\n  smtp: {url: 'smtp://h:25', from: A <a@example.com>}\n  imap: {url: imaps://h, username: "+
		"u, password: p}\nnotify: {email: a@example.com}\n", "TRUSTED_PROXIES", "10.0.0.0/8,::1")
	f.Add("database: postgres://u:p@h/d\nretention: {job_days: 30}\ntls: {cert_file: a, key_file: b}\n", "INBOX",
		"{public_url: 'https://example.com'}")
	f.Add("profiles: {a: {timeout: 1h, permissions: edit}}\n", "PROFILES", "{b: ~}")
	f.Add("profiles:\n  a: {reserve: 20 %, fallback: [b]}\n  b: {worker: openai, base_url: 'http://h/v1'}\n", "PROFILES_A_RESERVE", "0.2")
	f.Fuzz(func(t *testing.T, file, name, value string) {
		c := Default()
		c.DataDir = "/nonexistent"
		err := c.decode([]byte(file))
		if err == nil {
			err = c.override(func(asked string) string { return map[string]string{envPrefix + "_" + name: value}[asked] })
		}
		if err == nil {
			err = c.check()
		}
		if err != nil {
			assert.NotEmpty(t, strings.TrimSpace(err.Error()))
			return
		}
		require.NoError(t, c.check())
		for _, profile := range c.Profiles {
			assert.Contains(t, workerNames(), profile.Worker)
			assert.Positive(t, profile.Timeout)
		}
	})
}
