package workspace

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Merge brings the branch into the one that the user has checked out, and returns the name of that. The merge is worked
// out away from the user's files, which change only once it is known to succeed. If expected is not empty, it is the only
// branch that may be merged into.
func (w Worktree) Merge(expected string) (into string, err error) {
	err = w.locked(func(c checkout) error {
		if !c.hasBranch() {
			return refuseMerge("no_own_work", "The branch %s does not exist, so there is nothing to merge.", c.Branch)
		}
		if into, err = c.checkReadyToMerge(); err != nil {
			return err
		}
		if expected != "" && into != expected {
			return refuseMerge(codeDirty, "The work began on the branch %s, and %s is now on %s. Nothing was changed. "+
				"Check out %[1]s, then merge again.", expected, c.Folder, into)
		}
		result, err := c.mergedCommit(into)
		if err != nil {
			return err
		}
		if err := c.checkNoMarkers(result); err != nil {
			return err
		}
		_, err = c.repository.run("merge", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", result)
		if err != nil && strings.Contains(err.Error(), "overwritten") {
			return refuseMerge(codeDirty, "Files of yours that git does not track are in the way. Move them. %v", err)
		}
		return err
	})
	return into, err
}

// CurrentBranch is empty unless the folder is in a checkout that is on a branch.
func CurrentBranch(folder string) string {
	current, _ := git{dir: folder}.run("branch", "--show-current")
	return current
}

const codeDirty = "checkout_dirty"

func refuseMerge(code, format string, args ...any) error {
	return problem.New(http.StatusConflict, code, format, args...)
}

// checkReadyToMerge returns the user's branch, unless they are in the middle of something.
func (c checkout) checkReadyToMerge() (string, error) {
	if err := c.checkBranchIsFree(); err != nil {
		return "", err
	}
	current, err := c.repository.run("branch", "--show-current")
	if err != nil {
		return "", err
	}
	if current == "" || c.repository.succeeds("rev-parse", "--verify", "MERGE_HEAD") {
		return "", refuseMerge(codeDirty, "The checkout in %s is on no branch, or in the middle of a merge or a rebase. "+
			"Finish that, then merge again.", c.Folder)
	}
	changed, err := c.repository.withEnv("GIT_OPTIONAL_LOCKS=0").
		list("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
	if err != nil || len(changed) == 0 {
		return current, err
	}
	for i, entry := range changed {
		changed[i] = entry[len("XY "):]
	}
	return "", refuseMerge(codeDirty, "The checkout in %s has uncommitted changes, in %s. Commit or stash them, then "+
		"merge again.", c.Folder, SomeOf(changed))
}

// mergedCommit returns the commit that the user's branch should move to.
func (c checkout) mergedCommit(into string) (string, error) {
	g := c.repository
	if g.succeeds("merge-base", "--is-ancestor", c.ref(), "HEAD") {
		return "HEAD", nil
	}
	if g.succeeds("merge-base", "--is-ancestor", "HEAD", c.ref()) {
		return c.ref(), nil
	}
	head, err := g.run("rev-parse", "HEAD")
	if err != nil {
		return "", err
	}
	// This prints a tree and, if it fails for conflicts, the files that have them.
	var output strings.Builder
	err = g.runInto(&output, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", head, c.ref())
	fields := strings.Split(strings.TrimRight(output.String(), "\x00"), "\x00")
	switch {
	case err != nil && len(fields) > 1:
		return "", refuseMerge("merge_conflict", "The branch %s conflicts with %s, in %s. Nothing was changed. "+
			"Resolve that with `git merge %[1]s`, then merge here again to clear the branch away.", c.Branch, into, SomeOf(fields[1:]))
	case err != nil && strings.Contains(err.Error(), "usage:"):
		return "", fmt.Errorf("%s has moved on, and a merge commit needs git 2.38 or later. Run `git merge %s` yourself, "+
			"then merge here again", into, c.Branch)
	case err != nil:
		return "", err
	}
	return g.asUser().run("commit-tree", "-p", head, "-p", c.ref(), "-m", "Merge branch '"+c.Branch+"'", fields[0])
}

// checkNoMarkers refuses a commit that adds conflict markers, as it does when the agent began a merge and did not end it.
func (c checkout) checkNoMarkers(commit string) error {
	const marker = "^<<<<<<< "
	changed, err := c.repository.list("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "-G"+marker, "HEAD", commit)
	if err != nil {
		return err
	}
	marked := slices.DeleteFunc(changed, func(name string) bool {
		return !c.repository.succeeds("grep", "--quiet", "-e", marker, commit, "--", ":(top,literal)"+name)
	})
	if len(marked) == 0 {
		return nil
	}
	return refuseMerge("merge_conflict", "The branch %s has conflict markers in %s. Nothing was changed. Have the agent "+
		"resolve them or, if they are meant, run `git merge %[1]s` yourself. Then merge here again.", c.Branch, SomeOf(marked))
}

// DeleteMergedBranch does nothing unless the user's HEAD has all of the branch.
func (w Worktree) DeleteMergedBranch() error {
	return w.locked(func(c checkout) (err error) {
		if c.repository.succeeds("merge-base", "--is-ancestor", c.ref(), "HEAD") {
			_, err = c.repository.run("branch", "--delete", "--force", c.Branch)
		}
		return err
	})
}

// SomeOf lists the first few of some paths, for a message.
func SomeOf(paths []string) string {
	const shown = 10
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}
