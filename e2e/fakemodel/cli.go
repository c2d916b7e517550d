package fakemodel

import (
	"crypto/rand"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/switchboard/switchboard/e2e/shared"
)

// Workers names the pinned CLIs, for a test to range over.
var Workers = []string{"claude", "codex"}

// Endpoint names the worker that calls the model itself, as an OpenAI-compatible server.
const Endpoint = "endpoint"

// Key is the dummy key that the CLIs send.
const Key = "dummy-key-for-the-fake-model"

// programs are all that an agent's shell finds on its PATH.
var programs = []string{"bash", "sh", "cat", "env", "git", "ln", "ls", "mkdir", "mv", "rm", "setsid", "sleep", "touch"}

// CLI is the part of a profile that points a pinned CLI at the model.
type CLI struct {
	Worker  string
	Command string
	Args    []string
	// Env gives the CLI an empty HOME and a PATH of its own.
	Env map[string]string
	// Keys are further keys of the profile.
	Keys map[string]any
}

// CLI sets up a worker. Claude Code and Codex are signed in with a made-up subscription. Call it before starting what
// runs the CLI, so that the CLI has ended by the time its HOME is removed.
func (m *Model) CLI(worker string) CLI {
	m.tb.Helper()
	if worker == ScriptedWorker {
		// A profile names a kind of worker, and the server treats the scripted one as that kind.
		env := map[string]string{URLVariable: m.URL, "HOME": m.tb.TempDir(), "PATH": m.linkPrograms()}
		return CLI{Worker: "claude", Command: ScriptedWorker, Env: env}
	}
	if worker == Endpoint {
		keys := object{"base_url": m.URL + EndpointPath, "api_key": Key + "-" + rand.Text(), "model": EndpointModels[0]}
		return CLI{Worker: "openai", Keys: keys}
	}
	cli := CLI{Worker: worker, Command: filepath.Join(shared.Root(), "tools", "bin", worker)}
	if worker == "opencode" {
		cli.Command = m.openCode()
	}
	if _, err := os.Stat(cli.Command); err != nil {
		m.tb.Fatalf("the pinned CLI is not installed; run `make tools`: %v", err)
	}
	path := m.linkPrograms()
	cli.Env = map[string]string{
		"HOME": m.tb.TempDir(), "TMPDIR": m.tb.TempDir(), "PATH": path, "SHELL": filepath.Join(path, "bash"),
		// Whatever else a CLI tries to reach is refused by the model, as its proxy.
		"HTTPS_PROXY": m.URL, "https_proxy": m.URL, "HTTP_PROXY": m.URL, "http_proxy": m.URL,
		"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1",
	}
	home := cli.Env["HOME"]
	if slices.Contains(ACPAgents, worker) {
		return m.acpAgent(cli)
	}
	if worker == "codex" {
		cli.Env["CODEX_HOME"] = m.mkdir(home, ".codex")
		cli.Args = []string{
			"-c", "openai_base_url=" + m.URL + "/v1", "-c", "chatgpt_base_url=" + m.URL, "-c",
			"analytics.enabled=false", "-c", "features.plugins=false",
		}
		m.SignIn(cli, time.Now().AddDate(0, 1, 0))
		return cli
	}
	maps.Copy(cli.Env, map[string]string{
		"CLAUDE_CONFIG_DIR": m.mkdir(home, ".claude"), "ANTHROPIC_BASE_URL": m.URL,
		"CLAUDE_CODE_OAUTH_TOKEN":                  Key + "-" + rand.Text(), // each is an account of its own
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		// Without it Claude Code will not bypass permissions for root, which tests in a container are.
		"IS_SANDBOX": "1",
	})
	return cli
}

// Environ is Env as a process takes it.
func (c CLI) Environ() (variables []string) {
	for name, value := range c.Env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// SignedOut leaves the CLI with no key and no sign-in.
func (c CLI) SignedOut() CLI {
	c.Env = maps.Clone(c.Env)
	delete(c.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	// The sign-in files are in folders below HOME.
	if c.Worker == "codex" {
		c.Env["CODEX_HOME"] = c.Env["HOME"]
	} else {
		c.Env["CLAUDE_CONFIG_DIR"] = c.Env["HOME"]
	}
	return c
}

func (m *Model) mkdir(parent, name string) string {
	dir := filepath.Join(parent, name)
	if err := os.Mkdir(dir, 0o700); err != nil {
		m.tb.Fatal(err)
	}
	return dir
}

func (m *Model) linkPrograms() string {
	dir := m.tb.TempDir()
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
				m.tb.Fatal(err)
			}
		}
	}
	return dir
}
