//go:build integration

package clients_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

// These clients are large, so only `make test-all` installs them.

func TestAiderEditsAFile(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir, file := misspelt(t)
		server, model := serve(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if request.Contains("Helo, world") && !strings.Contains(request.System, "commit message") {
				return fakemodel.Say("greeting.txt\n```\nHello, world\n```\n")
			}
			return fakemodel.Say("Correct the greeting")
		})
		s := openTerminal(t, server, model, dir, "clients/python/aider/bin/aider")
		s.run("git init --quiet; git config user.name Test; git config user.email test@example.com; git add .",
			"git commit --quiet --message Begin",
			recipe(t, "Aider", "sh")+" --yes-always --no-check-update --no-analytics --no-show-release-notes"+
				" --no-show-model-warnings --message 'Fix the spelling.' greeting.txt")
		assert.Equal(t, "Hello, world\n", harness.FileText(t, file))
		assert.Equal(t, "Correct the greeting\n", s.run("git log -1 --format=%s"))
	})
}

func TestLLMReadsAPDFAndCallsATool(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "bill.pdf"), fakemodel.PDF("The total is 41 euros."), 0o600))
		server, model := serve(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if request.Contains("41 euros") || slices.Contains(attachments(request), "application/pdf") {
				return fakemodel.Say("It comes to 41 euros.")
			}
			return scenario(request)
		})
		s := openTerminal(t, server, model, dir, "clients/python/others/bin/llm")
		assert.Equal(t, "It comes to 41 euros.\n", s.run(recipe(t, "llm", "sh")))
		assert.Contains(t,
			s.run(`llm -m switchboard --functions 'def weigh(box: str): return f"box {box} is 12 kg"' 'Weigh box a.'`),
			wanted.Tools)
		assert.JSONEq(t, `{"name": "spider", "legs": 8}`,
			s.run("llm -m switchboard --schema 'name, legs int' 'Describe a spider.'"))
	})
}

func TestPydanticAIGivesATypedAnswerFromATool(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		server, model := serve(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if results := request.Last().Results; len(results) > 0 {
				return fakemodel.Use("final_result", `{"box": "a", "kilograms": `+results[0].Text+`}`)
			}
			return fakemodel.Use("weigh", `{"box": "a"}`)
		})
		s := openTerminal(t, server, model, harness.Workspace(t))
		for _, provider := range []string{"openai", "openai-chat", "anthropic"} {
			program := strings.Replace(recipe(t, "Pydantic AI", "python"), `"openai:`, `"`+provider+":", 1)
			require.NoError(t, os.WriteFile(filepath.Join(s.dir, "weigh.py"), []byte(program), 0o600))
			assert.Equal(t, "box='a' kilograms=12\n",
				s.run(recipe(t, "SDKs", "sh"), "'"+tool("clients/python/others/bin/python")+"' weigh.py"), provider)
		}
	})
}
