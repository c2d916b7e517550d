package harness

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Terminal is a command that runs as if a person had typed it.
type Terminal struct {
	tb       testing.TB
	keyboard *os.File

	mu      sync.Mutex
	printed []byte
}

// InTerminal starts a command, which is killed when the test ends.
func InTerminal(tb testing.TB, command *exec.Cmd) *Terminal {
	tb.Helper()
	command.Env = append(slices.Clone(command.Env), "TERM=xterm-256color")
	file, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
	require.NoError(tb, err)
	t := &Terminal{tb: tb, keyboard: file}
	go func() { _, _ = io.Copy(t, file) }()
	tb.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
		file.Close()
		if tb.Failed() {
			tb.Logf("the terminal shows:\n%q", t.Text())
		}
	})
	return t
}

func (t *Terminal) Write(printed []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.printed = append(t.printed, printed...)
	return len(printed), nil
}

// Text returns all that has been printed.
func (t *Terminal) Text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.printed)
}

// Await waits until a text has been printed, and returns all that has.
func (t *Terminal) Await(text string) string {
	t.tb.Helper()
	Eventually(t.tb, "the terminal shows "+text, func() bool { return strings.Contains(t.Text(), text) })
	return t.Text()
}

// Type presses keys.
func (t *Terminal) Type(keys string) {
	t.tb.Helper()
	_, err := t.keyboard.WriteString(keys)
	require.NoError(t.tb, err)
}
