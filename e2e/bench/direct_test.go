package bench

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

// launch is how the server starts a CLI, read from one that it has started. With it the CLI is driven directly, which
// is our limit.
type launch struct{ args, env []string }

func launchOf(b *testing.B, server *harness.Server, flag string) (l launch) {
	harness.Eventually(b, "a warm CLI is running", func() bool {
		for _, pid := range harness.Descendants(b, server.PID()) {
			p := process.Process{Pid: int32(pid)}
			if l.args, _ = p.CmdlineSlice(); slices.Contains(l.args, flag) {
				l.env, _ = p.Environ()
				break
			}
		}
		return len(l.env) > 0
	})
	// The server's mark would have it end this process with its own.
	l.env = slices.DeleteFunc(l.env, func(variable string) bool {
		return variable == "" || strings.Contains(variable, "SWITCHBOARD=")
	})
	return l
}

// wire is a CLI's stdin and stdout.
type wire struct {
	b     *testing.B
	in    io.Writer
	lines *bufio.Scanner
	end   func()
}

func (l launch) start(b *testing.B) wire {
	command := exec.CommandContext(b.Context(), l.args[0], l.args[1:]...)
	command.Env, command.Dir = l.env, b.TempDir()
	in, err := command.StdinPipe()
	require.NoError(b, err)
	out, err := command.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, command.Start())
	w := wire{b, in, bufio.NewScanner(out), func() { _, _ = command.Process.Kill(), command.Wait() }}
	w.lines.Buffer(nil, 16<<20)
	return w
}

// exchange writes a line, and returns the first one back that holds a text.
func (w wire) exchange(line, awaited string) string {
	_, err := fmt.Fprintln(w.in, line)
	require.NoError(w.b, err)
	return w.await(awaited)
}

func (w wire) await(text string) string {
	for !strings.Contains(w.lines.Text(), text) {
		require.True(w.b, w.lines.Scan(), "the CLI ended before %s", text)
	}
	return w.lines.Text()
}

// claudeDirectly times Claude Code's first word: from its start, or from a prompt once it is idle.
func claudeDirectly(b *testing.B, l launch, idle bool) time.Duration {
	start := time.Now()
	w := l.start(b)
	defer w.end()
	w.exchange(
		`{"type":"control_request","request_id":"1","request":{"subtype":"initialize","systemPrompt":["Be brief."]}}`,
		"control_response")
	if idle {
		awaitQuiet()
		start = time.Now()
	}
	w.exchange(`{"type":"user","message":{"role":"user","content":"Say hello."},"client_composed":true}`, firstWord)
	return time.Since(start)
}

func connectToCodex(b *testing.B, l launch) wire {
	w := l.start(b)
	w.exchange(
		`{"id":0,"method":"initialize","params":{"clientInfo":{"name":"bench","version":"0"},"capabilities":{"experimentalApi":true}}}`,
		`"id":0`)
	w.exchange(`{"method":"initialized"}`, "")
	return w
}

var threadID = regexp.MustCompile(`"thread":\{"id":("[^"]+")`)

// codexDirectly times the first word of a new thread.
func codexDirectly(w wire) time.Duration {
	start := time.Now()
	started := w.exchange(
		`{"id":1,"method":"thread/start","params":{"ephemeral":true,"baseInstructions":"Be brief.","developerInstructions":"",`+
			`"environments":[],"approvalPolicy":"never","sandbox":"read-only"}}`, `{"id":1,`)
	thread := threadID.FindStringSubmatch(started)[1]
	w.exchange(`{"id":2,"method":"turn/start","params":{"threadId":`+thread+
		`,"input":[{"type":"text","text":"Say hello."}]}}`, firstWord)
	took := time.Since(start)
	w.await("turn/completed")
	w.exchange(`{"id":3,"method":"thread/unsubscribe","params":{"threadId":`+thread+`}}`, `{"id":3,`)
	return took
}
