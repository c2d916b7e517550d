package config_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// load reads a file's text from a new data folder, whose path stands in for DATA.
func load(t *testing.T, text string, env map[string]string) (config.Config, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(strings.ReplaceAll(text, "DATA", dir)), 0o600))
	return config.Load(config.Flags{DataDir: dir}, func(name string) string { return env[name] })
}

func TestEveryKeyIsOptional(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "# nothing yet\n", "---\n", "profiles:\n", "inbox:\nlog:\n"} {
		got, err := load(t, text, nil)
		require.NoError(t, err, text)
		got.DataDir = ""
		assert.Equal(t, config.Default(), got, text)
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	got, err := load(t,
		"\ufeffconcurrency: 2\r\n\r\nprofiles:\r\n  bare:\r\n  fast:\r\n    worker: Codex\r\n    spares: "+
			"0\r\n    env: {PORT: 80, A.B: x}\r\n", nil)
	require.NoError(t, err)
	fast := config.DefaultProfile("codex")
	fast.Spares, fast.Env = 0, map[string]string{"PORT": "80", "A.B": "x"}
	assert.Equal(t, 2, got.Concurrency)
	assert.Equal(t, map[string]config.Profile{"bare": config.DefaultProfile("claude"), "fast": fast}, got.Profiles)
}

func TestVariablesOverrideTheFile(t *testing.T) {
	t.Parallel()
	got, err := load(t, "concurrency: 2\nprofiles: {my-codex: {worker: codex, env: {OPENAI_API_KEY: old}}}",
		map[string]string{
			"SWITCHBOARD_CONCURRENCY":                          "9",
			"SWITCHBOARD_WAIT_TIMEOUT":                         "90s",
			"SWITCHBOARD_LOG_LEVEL":                            "debug",
			"SWITCHBOARD_ALLOWED_HOSTS":                        "a.example, b.example",
			"SWITCHBOARD_INBOX_REQUESTS_PER_MINUTE":            "5",
			"SWITCHBOARD_PROFILES_MY_CODEX_ENV_OPENAI_API_KEY": "new: #1",
		})
	require.NoError(t, err)
	assert.Equal(t, 9, got.Concurrency)
	assert.Equal(t, 90*time.Second, got.WaitTimeout)
	assert.Equal(t, slog.LevelDebug, got.Log.Level)
	assert.Equal(t, []string{"a.example", "b.example"}, got.AllowedHosts)
	assert.Equal(t, 5, got.Inbox.RequestsPerMinute)
	assert.Equal(t, "new: #1", got.Profiles["my-codex"].Env["OPENAI_API_KEY"])

	for _, wrong := range []string{"many", "2.5"} {
		_, err = load(t, "", map[string]string{"SWITCHBOARD_CONCURRENCY": wrong})
		require.ErrorContains(t, err, "SWITCHBOARD_CONCURRENCY")
	}
}

func TestAVariableThatSetsNothingIsFound(t *testing.T) {
	t.Parallel()
	got, err := load(t, "profiles: {a: {env: {KEY: x}}}", nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"SWITCHBOARD_RETENTION_MESSAGES_DAYS", "SWITCHBOARD_PROFILES_B_MODEL"}, got.UnknownVariables([]string{
		"SWITCHBOARD_RETENTION_MESSAGES_DAYS=3", "SWITCHBOARD_RETENTION_MESSAGE_DAYS=3", "SWITCHBOARD_PROFILES_B_MODEL=x",
		"SWITCHBOARD_PROFILES_A_ENV_KEY=y", "SWITCHBOARD_PROFILES_A_API_KEY=y", "SWITCHBOARD_SEND_TOKEN=z", "SWITCHBOARD_URL=", "HOME=/",
	}))
}

func TestAFractionIsKeptWhereAKeyTakesOne(t *testing.T) {
	t.Parallel()
	got, err := load(t, "concurrency: 2.0\ninbox: {classifier: {cutoff: 0.5}}\nprofiles: {a: {reserve: 0.2, model: 4.5}}", nil)
	require.NoError(t, err)
	assert.Equal(t, 2, got.Concurrency)
	assert.InDelta(t, 0.2, float64(got.Profiles["a"].Reserve), 0)
	assert.Equal(t, "4.5", got.Profiles["a"].Model)
}

func TestAWrongFileIsRefusedByName(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"listen: x\nconcurency: 2":                                      `line 2: unknown key "concurency"`,
		"profiles: {a: {modal: x}}":                                     `unknown key "modal"`,
		"concurrency: 1\nconcurrency: 2":                                `"concurrency" already defined`,
		"concurrency: 1\n---\nlisten: x":                                "second document",
		"log:\n\tlevel: info":                                           "look for a tab",
		"concurrency: 0":                                                "concurrency: must be above zero",
		"wait_timeout: 300":                                             "a duration, such as 30s",
		"profiles: {a: {timeout: 2d}}":                                  "for two days, 48h",
		"profiles:\n  a: {reserve: 20}":                                 "line 2: expected a share below the whole; write it as 20%",
		"profiles: {a: {reserve: SECRET}}":                              "line 1: expected a share",
		"concurrency: '4'":                                              "a whole number, without quotes",
		"listen: 8766":                                                  "host and port",
		"secret_key: SECRET":                                            "32 characters",
		"database: mysql://root:SECRET@db/x":                            "starts with postgres://",
		"tls: {cert_file: a.pem}":                                       "needs both",
		"retention: {job_days: -1}":                                     "retention.job_days: must be from",
		"retention: {message_days: 0.5}":                                "line 1: expected a whole number",
		"profiles:\n  a: {reserve: 0.2, max_turns: 2.5}":                "line 2: expected a whole number",
		"retention: {job_days: 30d}":                                    "a whole number",
		"profiles: {a: {env: SECRET}}":                                  "expected keys with values",
		"profiles: {a: {args: --verbose}}":                              "expected a list",
		"allowed_hosts: [https://a.example]":                            "not a host name",
		"allowed_origins: [a.example]":                                  "not an origin",
		"profiles: {a: {allow: [git push SECRET]}}":                     "a rule names its tool",
		"listen: ':8000'\npublic_listen: ':8000'":                       "another address",
		"profiles: {a/b: {}}":                                           "profiles.a/b: a name is",
		"profiles: {a: {worker: gemini}}":                               "not one of claude, codex",
		"profiles: {a: {aliases: [x]}, b: {aliases: [X]}}":              "also names the profile a",
		"profiles: {a: {workspace: DATA/absent}}":                       "is not a folder",
		"profiles: {a: {agent_access: principals}}":                     "needs a workspace",
		"profiles: {a: {agent_access: principals, workspace: DATA/..}}": "contains the data folder",
	} {
		_, err := load(t, text, nil)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
	_, err := config.Load(config.Flags{DataDir: t.TempDir(), File: "absent.yaml"}, func(string) string { return "" })
	require.ErrorContains(t, err, "absent.yaml")
}

func TestAProfileNamedCodexRunsCodexUnlessItSaysOtherwise(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"codex:": "codex", "codex: {model: x}": "codex", "codex: {worker: claude}": "claude", "team: {}": "claude",
	} {
		c, err := load(t, "profiles:\n  "+text, nil)
		require.NoError(t, err)
		name, _, _ := strings.Cut(text, ":")
		assert.Equal(t, want, c.Profiles[name].Worker, text)
	}
}
