//go:build integration

package clients_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

func TestTheJavaScriptMCPClient(t *testing.T) {
	t.Parallel()
	server, _ := serve(t, "codex", scenario)
	for _, target := range [][]string{{server.URL + "/mcp"}, {server.Command().Path, "mcp"}} {
		got := script[struct {
			Tools   []string
			Content []struct{ Text string }
		}](t, pointedAt(server, server.OwnerToken), "mcp.ts", target...)
		assert.Contains(t, got.Tools, "run_agent")
		assert.NotContains(t, strings.Join(got.Tools, " "), "inbox")
		assert.Contains(t, got.Content[0].Text, `"result":"Hello."`)
	}
}

func TestClaudeCodeHandsATaskToCodex(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]func(*harness.Server) object{
		"http": func(s *harness.Server) object {
			return object{
				"type": "http", "url": s.URL + "/mcp", "headers": object{"Authorization": "Bearer " + s.OwnerToken},
			}
		},
		"stdio": func(s *harness.Server) object {
			return object{"command": s.Command().Path, "args": []string{"mcp", "--data-dir", s.DataDir}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := harness.Workspace(t)
			codex := fakemodel.New(t,
				fakemodel.Sequence(fakemodel.WriteFile(filepath.Join(dir, "review.txt"), "No faults.\n"),
					fakemodel.Say("Codex has reviewed it."))).CLI("codex")
			server := harness.Start(t, harness.Config{
				"profiles": harness.Config{"codex": harness.Profile(codex, harness.WorkingIn(t, codex, dir))},
			})
			claude := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
				if results := request.Last().Results; len(results) > 0 {
					return fakemodel.Say(results[0].Text)
				}
				return fakemodel.Use("mcp__switchboard__run_agent", `{"model": "bridge/codex", "prompt": "Review this."}`)
			}).CLI("claude")

			servers := harness.JSON(object{"mcpServers": object{"switchboard": settings(server)}})
			printed := run(t, dir, claude.Environ(), claude.Command, "--mcp-config", servers, "--allowedTools",
				"mcp__switchboard", "-p", "Get a review.")
			assert.Contains(t, string(printed), "Codex has reviewed it.")
			assert.Equal(t, "No faults.\n", harness.FileText(t, dir, "review.txt"))
		})
	}
}
