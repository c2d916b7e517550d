//go:build integration

package clients_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// plan is a model that takes the steps it was last given, one for each request.
type plan struct {
	mu    sync.Mutex
	steps []fakemodel.Script
}

func (p *plan) follow(steps ...fakemodel.Script) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps = steps
}

// summary is what the model writes whenever a client compacts.
const summary = "Up to now we have fixed a greeting."

func (p *plan) script(request *fakemodel.Request) fakemodel.Reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case request.Contains("detailed summary of the conversation"), request.Contains("CONTEXT CHECKPOINT COMPACTION"):
		return fakemodel.Say("<summary>" + summary + "</summary>")
	case len(request.Tools) == 0:
		return fakemodel.Say("A title")
	case len(p.steps) == 0:
		return fakemodel.Say("The plan has no more steps.")
	}
	step := p.steps[0]
	p.steps = p.steps[1:]
	return step(request)
}

// call calls a client's tool by the name under which the worker has offered it.
func call(name string, arguments object) fakemodel.Script {
	return func(request *fakemodel.Request) fakemodel.Reply {
		names := request.ToolNames()
		i := slices.IndexFunc(names, func(offered string) bool {
			return offered == name || strings.HasSuffix(offered, "__"+name) ||
				strings.HasPrefix(offered, "fn_") && strings.Contains(offered, "_"+name+"_")
		})
		if i < 0 {
			return fakemodel.Say(fmt.Sprint(name, " is not among ", names))
		}
		return fakemodel.Use(names[i], harness.JSON(arguments))
	}
}

// finish ends a task, and says that the model has read so many tokens.
func finish(tokens int) fakemodel.Script {
	return fakemodel.Always(fakemodel.Reply{Text: []string{"All done."}, Usage: fakemodel.Usage{Input: tokens, Output: 5}})
}

// serveScales starts an MCP server with 150 tools, and returns its address.
func serveScales(t *testing.T) string {
	type box struct {
		Box string `json:"box"`
	}
	scales := mcp.NewServer(&mcp.Implementation{Name: "scales", Version: "1"}, nil)
	for i := range 150 {
		tool := &mcp.Tool{
			Name: fmt.Sprintf("weigh%03d", i), Description: fmt.Sprint("Weigh a box on the scale number ", i),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		}
		mcp.AddTool(scales, tool, func(_ context.Context, _ *mcp.CallToolRequest, in box) (*mcp.CallToolResult, any, error) {
			text := fmt.Sprintf("box %s is %d kg", in.Box, i)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return scales },
		&mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	return server.URL
}

// coder is a coding agent that has been set up by the manual's recipe, in a project with a few files.
type coder struct {
	terminal
	*plan
	model *fakemodel.Model
	setup string
}

func openCoder(t *testing.T, heading, client, worker string) coder {
	dir, _ := misspelt(t)
	_, data, _ := strings.Cut(fakemodel.Picture, ",")
	picture, err := base64.StdEncoding.DecodeString(data)
	require.NoError(t, err)
	for name, content := range map[string][]byte{
		"dot.png": picture, "bill.pdf": fakemodel.PDF("The total is 41 euros."), "scan.pdf": fakemodel.PDF(""),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	s := coder{plan: &plan{}}
	var server *harness.Server
	server, s.model = serve(t, worker, s.script)
	s.terminal = openTerminal(t, server, s.model, dir, "bin/"+client)
	// The recipe's last line starts the client, for a person to type in.
	setup, found := strings.CutSuffix(recipe(t, heading, "sh"), "\n"+client)
	require.True(t, found)
	s.setup = setup
	s.run("git init --quiet", fmt.Sprintf(map[string]string{
		"claude": "claude mcp add --transport http scales %s", "codex": "codex mcp add scales --url %s",
	}[client], serveScales(t)))
	return s
}

func (s coder) path(name string) string { return filepath.Join(s.dir, name) }

// task runs the client until the model has taken all the steps, and returns the model's last request.
func (s coder) task(command string, steps ...fakemodel.Script) *fakemodel.Request {
	s.t.Helper()
	s.follow(steps...)
	require.Contains(s.t, s.run(s.setup, command), "All done.")
	return s.model.Last()
}

// attachments lists the media types of the pictures and PDFs in a request.
func attachments(request *fakemodel.Request) (types []string) {
	for _, turn := range request.Turns {
		urls := turn.Images
		for _, result := range turn.Results {
			urls = slices.Concat(urls, result.Images)
		}
		for _, url := range urls {
			mediaType, _, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";")
			types = append(types, mediaType)
		}
	}
	return types
}

// assertCompacted checks that the summary has taken the place of the first task's results.
func assertCompacted(t *testing.T, request *fakemodel.Request) {
	t.Helper()
	assert.True(t, request.Contains(summary), "the summary is in the history")
	assert.False(t, request.Contains("box a is 149 kg"), "the old results are not")
}

// nearlyFull is more than any model of either CLI takes before its client compacts.
const nearlyFull = 990_000

const claudeCode = "claude --permission-mode acceptEdits --allowedTools mcp__scales -p "

func TestClaudeCodeWorksThroughALongSession(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		s := openCoder(t, "Claude Code", "claude", worker)
		read := func(name string) fakemodel.Script { return call("Read", object{"file_path": s.path(name)}) }
		var subagent *fakemodel.Request
		sent := s.task(claudeCode+"'Do the chores.'",
			read("greeting.txt"),
			call("Edit", object{"file_path": s.path("greeting.txt"), "old_string": "Helo", "new_string": "Hello"}),
			call("ToolSearch", object{"query": "select:mcp__scales__weigh149"}),
			call("weigh149", object{"box": "a"}),
			read("dot.png"),
			read("bill.pdf"),
			call("Agent", object{
				"description": "Count", "prompt": "Count the boxes.", "subagent_type": "general-purpose", "model": "haiku",
				"run_in_background": false,
			}),
			func(request *fakemodel.Request) fakemodel.Reply {
				subagent = request
				return fakemodel.Say("There are nine boxes.")
			},
			finish(1000))
		assert.Equal(t, "Hello, world\n", harness.FileText(t, s.path("greeting.txt")))
		assert.True(t, sent.Contains("box a is 149 kg"))
		assert.Less(t, len(sent.Tools), 50, "the tools that it has not searched for are hidden")
		assert.True(t, sent.Contains("There are nine boxes."))
		if worker == "claude" {
			assert.Equal(t, []string{"image/png", "application/pdf"}, attachments(sent))
			assert.Contains(t, subagent.Model, "haiku")
			assert.Equal(t, 1, strings.Count(sent.System, "x-anthropic-billing-header"), "only the worker's own")
		} else {
			assert.Equal(t, []string{"image/png"}, attachments(sent))
			assert.True(t, sent.Contains("The total is 41 euros."))
			assert.NotContains(t, sent.System, "x-anthropic-billing-header")
		}

		sent = s.task(claudeCode+"--continue 'Go on.'", finish(nearlyFull))
		assert.True(t, sent.Contains("box a is 149 kg"), "the resumed session has its history")
		assertCompacted(t, s.task(claudeCode+"--continue 'And again.'", finish(1000)))
	})
}

func TestClaudeCodeGetsOverWhatTheModelCannotTake(t *testing.T) {
	t.Parallel()
	s := openCoder(t, "Claude Code", "claude", "codex")
	s.env = append(s.env, "ENABLE_TOOL_SEARCH=false")
	sent := s.task(claudeCode+"'Weigh it.'", call("weigh149", object{"box": "a"}), finish(1000))
	assert.True(t, sent.Contains("box a is 149 kg"))
	assert.Greater(t, len(sent.Tools), 150)

	sent = s.task(claudeCode+"--continue 'Read the scan.'",
		call("Read", object{"file_path": s.path("scan.pdf")}), finish(1000))
	assert.Contains(t, sent.Last().Results[0].Text, "could not process this document")

	assertCompacted(t, s.task(claudeCode+"--continue 'Go on.'", fakemodel.Always(fakemodel.Overflow()), finish(1000)))
}

// codex is not held to its own sandbox, which cannot start on every machine.
const codex = "codex exec --dangerously-bypass-approvals-and-sandbox "

const fixGreeting = "*** Begin Patch\n*** Update File: greeting.txt\n@@\n-Helo, world\n+Hello, world\n*** End Patch\n"

func TestCodexWorksThroughALongSession(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		s := openCoder(t, "Codex", "codex", worker)
		s.task(`codex exec "Say hello."`, finish(1000))
		sent := s.task(codex+"'Do the chores.'",
			call("exec_command", object{"cmd": "apply_patch <<'EOF'\n" + fixGreeting + "EOF", "login": false}),
			call("weigh149", object{"box": "a"}),
			call("view_image", object{"path": s.path("dot.png")}),
			finish(1000))
		assert.Equal(t, "Hello, world\n", harness.FileText(t, s.path("greeting.txt")))
		assert.True(t, sent.Contains("box a is 149 kg"))
		assert.Equal(t, []string{"image/png"}, attachments(sent))

		sent = s.task(codex+"resume --last 'Go on.'", finish(nearlyFull))
		assert.True(t, sent.Contains("box a is 149 kg"), "the resumed session has its history")
		assertCompacted(t, s.task(codex+"resume --last 'And again.'", finish(1000)))
	})
}

// With a model that it knows, Codex sends other kinds of tool: custom ones, a search for tools, and tools in its history.
func TestCodexWorksWithItsOwnModelsTools(t *testing.T) {
	t.Parallel()
	s := openCoder(t, "Codex", "codex", "codex")
	sent := s.task(codex+"--model gpt-5.5 'Do the chores.'",
		call("apply_patch", object{"input": fixGreeting}),
		call("tool_search", object{"query": "weigh149"}),
		call("weigh149", object{"box": "a"}),
		finish(1000))
	assert.Equal(t, "Hello, world\n", harness.FileText(t, s.path("greeting.txt")))
	assert.True(t, sent.Contains("box a is 149 kg"))
	assert.Less(t, len(sent.Tools), 50, "the tools that it has not found are hidden")

	sent = s.task(codex+"--model gpt-6.1-sol 'Weigh it.'",
		call("exec", object{"input": `text(await tools.mcp__scales__weigh149({box: "a"}))`}), finish(1000))
	assert.True(t, sent.Contains("box a is 149 kg"))

	s.follow(fakemodel.Always(fakemodel.Overflow()))
	assert.Contains(t, s.run(s.setup, codex+"--model gpt-6.1-sol resume --last 'Go on.' 2>&1 || :"), "context window")
	assertCompacted(t, s.task(codex+"--model gpt-6.1-sol resume --last 'Try again.'", finish(1000)))
}
