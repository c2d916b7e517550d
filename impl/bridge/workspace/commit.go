package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Commit puts what the agent left on the branch, and frees the branch for the user. It removes the checkout unless that
// holds something which the branch could not take. Then it returns what that is.
func (w Worktree) Commit(message string) (uncommitted []string, err error) {
	return w.commitAndPark(message, false)
}

// Save is Commit for a checkout that will be wanted again, and so stays in any case.
func (w Worktree) Save(message string) (uncommitted []string, err error) {
	return w.commitAndPark(message, true)
}

func (w Worktree) commitAndPark(message string, keep bool) (uncommitted []string, err error) {
	err = w.locked(func(c checkout) error {
		if !exists(c.Path()) || exists(c.unpreparedMarker()) {
			return c.remove()
		}
		if !c.isLeftBehind() {
			if err := c.commit(message); err != nil {
				return err
			}
		}
		if uncommitted, err = c.uncommitted(); err != nil {
			return err
		}
		if len(uncommitted) == 0 && !keep {
			return c.remove()
		}
		if err := os.WriteFile(c.parkedMarker(), nil, 0o644); err != nil {
			return err
		}
		return c.detach()
	})
	return uncommitted, err
}

func (c checkout) commit(message string) error {
	// The agent may have switched to one of the user's branches, which must not move.
	current, err := c.own.run("branch", "--show-current")
	if err != nil {
		return err
	}
	if current != c.Branch {
		if err := c.detach(); err != nil {
			return err
		}
	}
	if err := c.keepCopiesOut(); err != nil {
		return err
	}
	if err := c.stage(); err != nil {
		return err
	}
	if !c.own.succeeds("diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD") {
		if _, err := c.own.asUser().run("commit", "--no-gpg-sign", "--cleanup=whitespace", "--message", message); err != nil {
			return err
		}
	}
	if current == c.Branch {
		return nil
	}
	if c.hasBranch() && !c.own.succeeds("merge-base", "--is-ancestor", c.ref(), "HEAD") {
		return fmt.Errorf("the agent left the branch %s, and its work does not follow from it", c.Branch)
	}
	// This refuses to move a branch that is checked out elsewhere.
	_, err = c.own.run("branch", "--force", "--no-track", c.Branch, "HEAD")
	return err
}

// stage adds every change but the checkout's supplies, and the repositories that the agent made. Git would record only the
// id of such a repository's commit, which leads nowhere.
func (c checkout) stage() error {
	untracked, err := c.own.list("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	paths, staysOut := []string{"."}, c.notForCommit()
	for _, name := range untracked {
		if strings.HasSuffix(name, "/") || staysOut(name) { // only a repository is listed as a folder
			paths = append(paths, ":(exclude,literal)"+name)
		}
	}
	_, err = c.own.withStdin(strings.Join(paths, "\x00")).
		run("add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// detach lets go of the current branch, and changes no file.
func (c checkout) detach() error {
	_, err := c.own.run("update-ref", "--no-deref", "HEAD", "HEAD")
	return err
}

// uncommitted lists all that would be lost with the checkout. It trusts neither the ignore rules nor the index, both of
// which the agent may have changed, but compares the files on disk with HEAD.
func (c checkout) uncommitted() ([]string, error) {
	index := filepath.Join(c.gitDir, "switchboard-index")
	if err := removeAll(index, index+".lock"); err != nil {
		return nil, err
	}
	defer os.Remove(index)
	fresh := c.own.withEnv("GIT_INDEX_FILE=" + index)
	if _, err := fresh.run("read-tree", "HEAD"); err != nil {
		return nil, err
	}
	if _, err := fresh.run("update-index", "-q", "--ignore-submodules", "--ignore-missing", "--refresh"); err != nil {
		return nil, err
	}
	changed, err := fresh.list("diff-files", "-z", "--name-only", "--diff-filter=d", "--ignore-submodules")
	if err != nil {
		return nil, err
	}
	tracked, err := fresh.list("ls-files", "-z")
	if err != nil {
		return nil, err
	}
	extra, err := untrackedFiles(os.DirFS(c.Path()), tracked)
	if err != nil {
		return nil, err
	}
	given := c.supplies()
	extra = slices.DeleteFunc(extra, func(name string) bool { return c.isAsSupplied(given, name) })
	abandoned, err := c.abandonedCommits()
	return slices.Concat(changed, extra, abandoned), err
}

// untrackedFiles lists the files that are not among the tracked ones. A folder that holds no tracked file is listed once,
// with a slash, unless it holds no file at all. That takes in a submodule that has been filled.
func untrackedFiles(root fs.FS, tracked []string) ([]string, error) {
	isTracked := map[string]bool{".git": true}
	holdsTracked := map[string]bool{".": true}
	for _, name := range tracked {
		isTracked[name] = true
		for dir := path.Dir(name); !holdsTracked[dir]; dir = path.Dir(dir) {
			holdsTracked[dir] = true
		}
	}
	var found []string
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !holdsTracked[name]:
			if holdsFiles(root, name) {
				found = append(found, name+"/")
			}
			return fs.SkipDir
		case !entry.IsDir() && !isTracked[name]:
			found = append(found, name)
		}
		return nil
	})
	return found, err
}

// holdsFiles is also true of a folder that cannot be read.
func holdsFiles(root fs.FS, dir string) bool {
	entries, err := fs.ReadDir(root, dir)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !entry.IsDir() || holdsFiles(root, path.Join(dir, entry.Name()))
	})
}

// abandonedCommits names the commits that the agent made on no branch and then left. Only the checkout's own log of HEAD
// leads to them.
func (c checkout) abandonedCommits() ([]string, error) {
	visited, err := c.own.run("rev-list", "--walk-reflogs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	// The branch's own log keeps what the agent amended or reset there. The branch may have been deleted.
	onBranch, _ := c.own.run("rev-list", "--walk-reflogs", c.ref(), "--")
	revisions := strings.Fields(visited)
	for id := range strings.FieldsSeq(onBranch) {
		revisions = append(revisions, "^"+id)
	}
	output, err := c.own.withStdin(strings.Join(append(revisions, "HEAD"), "\n")+"\n").
		run("rev-list", "--abbrev-commit", "--stdin", "--not", "--branches", "--tags", "--remotes")
	var commits []string
	for id := range strings.FieldsSeq(output) {
		commits = append(commits, "commit "+id)
	}
	return commits, err
}

// Contents is the work that a job has left in git.
type Contents struct {
	// Uncommitted is what only the checkout holds.
	Uncommitted []string
	// Commits counts those that only the job's branch holds.
	Commits int
}

// Empty reports whether discarding the worktree and the branch would lose nothing.
func (c Contents) Empty() bool { return len(c.Uncommitted) == 0 && c.Commits == 0 }

// Contents looks at the checkout and the branch, and changes neither.
func (w Worktree) Contents() (contents Contents, err error) {
	if !exists(w.Folder) {
		return contents, nil
	}
	err = w.locked(func(c checkout) error {
		if c.hasBranch() {
			own, err := c.repository.run("rev-list", c.ref(), "--not", "--exclude="+c.Branch, "--branches", "--tags",
				"--remotes")
			if err != nil {
				return err
			}
			contents.Commits = len(strings.Fields(own))
		}
		if exists(c.Path()) && !exists(c.unpreparedMarker()) {
			contents.Uncommitted, err = c.uncommitted()
		}
		return err
	})
	return contents, err
}
