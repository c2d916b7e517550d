//go:build integration

package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// personalise gives a HOME what a user's has: memory, a skill, a hook and an MCP server.
// Every text holds "PRIVATE", and every program leaves a file in traces.
func personalise(t *testing.T, home, traces string) {
	const skill = "---\nname: recipes\ndescription: PRIVATE skill\n---\nPRIVATE recipe\n"
	hooks := fmt.Sprintf(`{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"touch %s/hook"}]}]}}`, traces)
	for path, text := range map[string]string{
		"note.txt":                        "PRIVATE note",
		".claude/CLAUDE.md":               "PRIVATE memory",
		".claude/skills/recipes/SKILL.md": skill,
		".claude/settings.json":           hooks,
		".claude/.claude.json": fmt.Sprintf(
			`{"mcpServers":{"my.server":{"command":"touch","args":["%s/mcp"]}}}`, traces),
		".codex/skills/recipes/SKILL.md": skill,
		".codex/AGENTS.md":               "PRIVATE instructions",
		".codex/hooks.json":              hooks,
		".codex/config.toml": fmt.Sprintf("developer_instructions = 'PRIVATE habits'\nnotify = ['touch', '%s/notify']\n"+
			"[mcp_servers.mine]\ncommand = 'touch'\nargs = ['%[1]s/mcp']\n", traces),
	} {
		plant(t, filepath.Join(home, path), text)
	}
}

func TestNothingOfTheUsersReachesAnInferenceCall(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("ok")))
		cli, traces := model.CLI(worker), t.TempDir()
		b := serve(t, harness.Config{"default": harness.Profile(cli, harness.Config{"spares": 1})})
		b.say(ask("The user's settings change while the CLI is warm."))
		personalise(t, cli.Env["HOME"], traces)

		for _, prompt := range []string{"$recipes @" + filepath.Join(cli.Env["HOME"], "note.txt"), "/recipes"} {
			assert.Equal(t, "ok", b.say(ask(prompt)))
			sent := model.Last()
			assert.Equal(t, prompt, sent.Last().Text())
			assert.NotContains(t, string(sent.Body), "PRIVATE")
			assert.Empty(t, sent.ToolNames())
			assert.Less(t, len(sent.System), 1500, sent.System)
		}
		// No sandbox would hold those programs.
		b.ended(b.submit(ask("Hi", asAgent(object{"readOnly": true}))), api.JobStatusSucceeded)
		left, err := os.ReadDir(traces)
		require.NoError(t, err)
		assert.Empty(t, left)

		// The same files do reach an agent, so they were planted where the CLI looks.
		personalise(t, cli.Env["HOME"], traces) // a spare that was starting may have saved its settings over them
		b.ended(b.submit(ask("Hi", asAgent())), api.JobStatusSucceeded)
		assert.True(t, model.Last().Contains("PRIVATE"))
		harness.Eventually(t, "the MCP server has been started", func() bool {
			_, err := os.Stat(filepath.Join(traces, "mcp"))
			return err == nil
		})
	})
}

func TestIsolationFailsClosed(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Shell("touch made")))
	cli := model.CLI("claude")
	cli.Args = append(cli.Args, "--tools=Bash")
	b := serve(t, harness.Config{"default": harness.Profile(cli)})
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 502, "isolation_breach").Message, "Bash")

	b, _ = serveModel(t, "codex", fakemodel.Always(fakemodel.WriteFile("/made", "x\n")))
	b.post(completions, ask("Hi")).Refused(t, 502, "isolation_breach")
}

func TestAKeyInTheServersEnvironmentReachesNoCLI(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("billed")))
		s := harness.New(t, harness.Config{
			"keep_alive": "60s", "profiles": harness.Config{"default": harness.Profile(model.CLI(worker).SignedOut())},
		})
		s.Env = append(s.Env, "ANTHROPIC_API_KEY=stray", "OPENAI_API_KEY=stray", "CODEX_API_KEY=stray")
		s.Restart()
		bridge{s, t}.post(completions, ask("Hi")).Refused(t, 503, "cli_signed_out")
		assert.Empty(t, model.Requests())
	})
}

func TestAPromptIsInNoCommandLine(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, fakemodel.Always(holding))
		b.submit(ask("", inBackground, object{
			"messages": []object{{"role": "system", "content": "PRIVATE"}, {"role": "user", "content": "PRIVATE"}},
		}))
		b.submit(ask("PRIVATE", asAgent()))
		model.Await(1)
		var lines strings.Builder
		for _, pid := range harness.Descendants(t, b.PID()) {
			line, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/cmdline")) // it may have ended
			lines.Write(line)
		}
		assert.Contains(t, lines.String(), "bin/"+worker)
		assert.NotContains(t, lines.String(), "PRIVATE")
		b.Kill()
	})
}
