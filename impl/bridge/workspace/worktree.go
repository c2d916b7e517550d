package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const gitTimeout = 5 * time.Minute

// adding keeps git from reading one worktree's record while it is writing another's.
var adding sync.Mutex

// Worktree is a job's own checkout of a branch. It lies in .switchboard below the job's folder,
// and always at the same path, because a native session is tied to its folder.
type Worktree struct {
	// Dir is the place in the checkout that matches the job's folder.
	Dir string

	folder string
	root   string
	branch string
}

// OpenWorktree checks the branch out, unless an earlier attempt has. A new branch starts at the folder's HEAD.
func OpenWorktree(folder, branch string) (*Worktree, error) {
	home := filepath.Join(folder, ".switchboard")
	w := &Worktree{folder: folder, root: filepath.Join(home, path.Base(branch)), branch: branch}
	below, err := git(folder, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	w.Dir = filepath.Join(w.root, below)
	if _, err := os.Stat(filepath.Join(w.root, ".git")); err == nil {
		return w, nil
	}

	adding.Lock()
	defer adding.Unlock()
	if err := os.MkdirAll(home, 0o755); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(home, ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return nil, err
	}
	add := []string{"worktree", "add", "--force", w.root, branch} // forced, in case someone deleted the old checkout by hand
	if _, err := git(folder, "rev-parse", "--verify", "refs/heads/"+branch); err != nil {
		add = []string{"worktree", "add", "-b", branch, w.root, "HEAD"}
	}
	if _, err := git(folder, add...); err != nil {
		return nil, err
	}
	return w, os.MkdirAll(w.Dir, 0o755)
}

// Finish commits whatever the agent left, and removes the checkout so that the branch can be used elsewhere.
func (w *Worktree) Finish(message string) error {
	changes, err := git(w.root, "status", "--porcelain", "--untracked-files=all")
	if err != nil {
		return err
	}
	if changes != "" {
		if _, err := git(w.root, "add", "--all"); err != nil {
			return err
		}
		_, err := git(w.root, "-c", "user.name=Switchboard", "-c", "user.email=switchboard@localhost", "commit",
			"--no-gpg-sign", "--message", message)
		if err != nil {
			return err
		}
	}
	if err := w.catchUp(); err != nil {
		return err
	}
	adding.Lock()
	defer adding.Unlock()
	_, err = git(w.folder, "worktree", "remove", "--force", w.root)
	return err
}

// catchUp brings the job's branch to the agent's work, which it may have done on another branch or on none.
func (w *Worktree) catchUp() error {
	if head, _ := git(w.root, "branch", "--show-current"); head == w.branch { // a failure shows below
		return nil
	}
	if _, err := git(w.root, "merge-base", "--is-ancestor", "refs/heads/"+w.branch, "HEAD"); err != nil {
		return fmt.Errorf("the agent's work in %s does not follow from the branch %s: %w", w.root, w.branch, err)
	}
	_, err := git(w.root, "checkout", "-B", w.branch)
	return err
}

// git runs no hook: the agent may have written it, and here it would run outside the CLI's sandbox.
func git(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "git",
		append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %.500s", err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimRight(string(output), "\n"), nil
}
