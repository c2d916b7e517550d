package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const gitTimeout = 30 * time.Minute

// gitSettings turn off hooks, which an agent may have written and which would run outside its CLI's sandbox, and
// whatever would leave a process running in the background.
var gitSettings = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// git runs git commands in one folder.
type git struct {
	dir string
	env []string
	// lock is the repository's lock, if it is held. Each command inherits it, so that a command which outlives a killed
	// server still keeps the next server out.
	lock  *os.File
	stdin string
	// timeout is gitTimeout when it is zero.
	timeout time.Duration
}

func (g git) withEnv(variables ...string) git {
	g.env = slices.Concat(g.env, variables)
	return g
}

// asUser makes commits in the name that the user has given git or, if there is none, in Switchboard's.
func (g git) asUser() git {
	if g.succeeds("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT") {
		return g
	}
	return g.withEnv("GIT_AUTHOR_NAME=Switchboard", "GIT_AUTHOR_EMAIL=switchboard@localhost",
		"GIT_COMMITTER_NAME=Switchboard", "GIT_COMMITTER_EMAIL=switchboard@localhost")
}

func (g git) withStdin(text string) git {
	g.stdin = text
	return g
}

// run returns what a command printed, without the last line break.
func (g git) run(args ...string) (string, error) {
	var output strings.Builder
	if err := g.runInto(&output, args...); err != nil {
		return "", err
	}
	return strings.TrimSuffix(output.String(), "\n"), nil
}

func (g git) runInto(output io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(g.timeout, gitTimeout))
	defer cancel()
	command := exec.CommandContext(ctx, "git", slices.Concat(gitSettings, args)...)
	command.Dir, command.Stdin = g.dir, strings.NewReader(g.stdin)
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME"} {
		command.Env = append(command.Env, name+"="+os.Getenv(name))
	}
	command.Env = append(command.Env, g.env...)
	if g.lock != nil {
		command.ExtraFiles = []*os.File{g.lock}
	}
	// Ctrl-C signals the server's whole process group, and must not stop a command half-way.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = output, &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("git %s: %w: %.500s", args[0], cmp.Or(ctx.Err(), err), strings.TrimSpace(stderr.String()))
	}
	return nil
}

// list returns the fields of a command whose output is separated by NUL bytes.
func (g git) list(args ...string) ([]string, error) {
	output, err := g.run(args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// succeeds runs a command that answers a question with its exit code.
func (g git) succeeds(args ...string) bool {
	_, err := g.run(args...)
	return err == nil
}

// knowsPathFormat tries the newest option that a worktree relies on. An older rev-parse prints it back, and succeeds.
func (g git) knowsPathFormat() bool {
	output, _ := g.run("rev-parse", "--path-format=absolute", "--git-common-dir")
	return !strings.HasPrefix(output, "--path-format")
}

// CheckRepository refuses a folder from which no worktree can be made.
func CheckRepository(folder string) error {
	const advice = "A worktree needs a folder in a git repository: name one, or give the profile a workspace that is one."
	if folder == "" {
		return invalid(advice)
	}
	repository := git{dir: folder}
	inside, err := repository.run("rev-parse", "--is-inside-work-tree")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return invalid("A worktree needs git, which is not on the server's PATH.")
	case err != nil && strings.Contains(err.Error(), "dubious ownership"):
		return invalid("The repository belongs to another user, so git refuses it. Add it to git's safe.directory.")
	case inside != "true":
		return invalid(advice)
	case !repository.knowsPathFormat():
		return invalid("A worktree needs git 2.31 or later, and the one on the server's PATH is older.")
	case !repository.succeeds("rev-parse", "--verify", "HEAD^{commit}"):
		return invalid("The repository has no commit yet, and a worktree starts from one. Commit something first.")
	}
	return nil
}
