package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// homeName is the folder, below a job's own, that holds worktrees.
const homeName = ".switchboard"

// Worktree names a job's own checkout of a branch, which may or may not be on disk.
//
// A checkout is removed only once every file in it is known to be on the branch, or when the user says so. Making and
// removing one take many steps, so a marker file stands beside it meanwhile: a checkout with a marker holds nothing of
// the agent's, and is cleared away before anything else is done.
type Worktree struct {
	// Folder is the job's folder, in the user's own checkout.
	Folder string
	Branch string
}

// Path is where the checkout lies. It never changes, because a CLI's session is tied to its folder.
func (w Worktree) Path() string { return filepath.Join(w.Folder, homeName, path.Base(w.Branch)) }

func (w Worktree) marker() string { return w.Path() + ".incomplete" }

func (w Worktree) ref() string { return "refs/heads/" + w.Branch }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// BranchFor names the branch of a job or a run after the first words of its subject, and the end of its id.
func BranchFor(subject, id string) string {
	const longest = 40
	name := ""
	words := notInName.ReplaceAllString(strings.ToLower(fmt.Sprintf("%.200s", subject)), " ")
	for word := range strings.FieldsSeq(words) {
		if len(name)+len(word) > longest {
			break
		}
		name += word + "-"
	}
	return "switchboard/" + name + id[len(id)-8:]
}

// checkout is a Worktree whose repository is locked.
type checkout struct {
	Worktree
	// repository runs commands in the user's checkout. None of them may change its files, its index or its HEAD.
	repository git
	// own runs commands in the job's checkout. It names git's folder outright: if the agent had deleted the file .git,
	// git would otherwise look further up, and work on the user's checkout.
	own git
	// commonDir is the repository's .git folder, and gitDir the folder in it that belongs to this checkout.
	commonDir, gitDir string
}

// locked does some work while no other job, in this process or another, works on the repository's worktrees.
func (w Worktree) locked(work func(checkout) error) error {
	commonDir, err := git{dir: w.Folder}.run("rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	lock, err := os.Open(commonDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	// A network file system may be unable to lock a folder. Git's own locks then turn a clash into an error.
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	defer func() { _ = syscall.Flock(int(lock.Fd()), syscall.LOCK_UN) }()

	c := checkout{Worktree: w, repository: git{dir: w.Folder, lock: lock}, commonDir: commonDir}
	c.gitDir = filepath.Join(commonDir, "worktrees", filepath.Base(w.Path()))
	c.own = git{dir: w.Path(), lock: lock, env: []string{"GIT_DIR=" + c.gitDir, "GIT_WORK_TREE=" + w.Path()}}
	if err := c.clearLeftovers(); err != nil {
		return err
	}
	return work(c)
}

// clearLeftovers deletes what a killed process can leave: half a checkout, and git's lock files for this job alone.
func (c checkout) clearLeftovers() error {
	if exists(c.marker()) {
		return c.remove()
	}
	return removeAll(filepath.Join(c.gitDir, "index.lock"), filepath.Join(c.gitDir, "HEAD.lock"),
		filepath.Join(c.commonDir, c.ref()+".lock"))
}

// Open makes the checkout, or takes up the one that an earlier attempt left. A new branch starts at the folder's HEAD.
// It returns the place in the checkout that matches the job's folder.
func (w Worktree) Open(with Preparation) (dir string, err error) {
	isNew := false
	err = w.locked(func(c checkout) error {
		if err := c.checkBranchIsFree(); err != nil {
			return err
		}
		prefix, err := c.repository.run("rev-parse", "--show-prefix")
		if err != nil {
			return err
		}
		dir = filepath.Join(c.Path(), prefix)
		if exists(c.unpreparedMarker()) {
			if err := c.remove(); err != nil {
				return err
			}
		}
		if isNew = !exists(c.Path()); isNew {
			err = c.create()
		} else {
			err = c.reopen()
		}
		if err != nil {
			return err
		}
		return os.MkdirAll(dir, 0o755)
	})
	if err == nil && isNew {
		err = w.prepare(dir, with)
	}
	return dir, err
}

func (c checkout) create() error {
	home := filepath.Dir(c.Path())
	if err := os.MkdirAll(home, 0o755); err != nil {
		return err
	}
	ignore := filepath.Join(home, ".gitignore")
	if rules, _ := os.ReadFile(ignore); len(rules) == 0 { // a crash may have left it empty
		if err := os.WriteFile(ignore, []byte("*\n"), 0o644); err != nil {
			return err
		}
	}
	if err := os.WriteFile(c.marker(), nil, 0o644); err != nil {
		return err
	}
	// Git's record is still there if someone deleted an earlier checkout by hand.
	if err := removeAll(c.gitDir); err != nil {
		return err
	}
	if !c.hasBranch() {
		if _, err := c.repository.run("branch", "--no-track", c.Branch, "HEAD"); err != nil {
			return err
		}
	}
	if _, err := c.repository.run("worktree", "add", c.Path(), c.Branch); err != nil {
		return err
	}
	if err := os.WriteFile(c.unpreparedMarker(), nil, 0o644); err != nil {
		return err
	}
	return os.Remove(c.marker())
}

// reopen puts a checkout that was kept after a success back on its branch, to which the user may have added since.
// One that an agent has left elsewhere stays where it is.
func (c checkout) reopen() error {
	if !exists(c.gitDir) {
		return fmt.Errorf("git no longer knows the worktree %s. Save what you need from it, then delete it", c.Path())
	}
	if link := filepath.Join(c.Path(), ".git"); !exists(link) {
		if err := os.WriteFile(link, []byte("gitdir: "+c.gitDir+"\n"), 0o644); err != nil {
			return err
		}
	}
	if !exists(c.parkedMarker()) {
		return nil
	}
	args := []string{"checkout", "--no-overwrite-ignore", "--no-recurse-submodules"}
	if !c.hasBranch() { // the user has merged and deleted it
		args = append(args, "-b")
	}
	if _, err := c.own.run(append(args, c.Branch)...); err != nil {
		return err
	}
	return os.Remove(c.parkedMarker())
}

// parkedMarker exists while a kept checkout has let go of its branch, so that the user can check the branch out.
func (c checkout) parkedMarker() string { return filepath.Join(c.gitDir, "switchboard-parked") }

// isLeftBehind reports whether the checkout is parked, and its branch has since moved on or gone.
func (c checkout) isLeftBehind() bool {
	return exists(c.parkedMarker()) && !c.own.succeeds("merge-base", "--is-ancestor", c.ref(), "HEAD")
}

func (c checkout) hasBranch() bool { return c.repository.succeeds("rev-parse", "--verify", c.ref()) }

// BranchInUseError says that the user has the job's branch checked out, so that moving it would change their checkout.
type BranchInUseError struct{ Branch, Path string }

func (e BranchInUseError) Error() string {
	return fmt.Sprintf("the branch %s is checked out in %s. Switch to another branch there, then try again", e.Branch,
		e.Path)
}

// CheckBranchIsFree returns a BranchInUseError if a checkout other than the job's own has the branch.
func (w Worktree) CheckBranchIsFree() error {
	return checkout{Worktree: w, repository: git{dir: w.Folder}}.checkBranchIsFree()
}

func (c checkout) checkBranchIsFree() error {
	listing, err := c.repository.run("worktree", "list", "--porcelain")
	if err != nil {
		return err
	}
	var place string
	for line := range strings.SplitSeq(listing, "\n") {
		if rest, found := strings.CutPrefix(line, "worktree "); found {
			place = rest
		}
		if line == "branch "+c.ref() && filepath.Base(place) != filepath.Base(c.Path()) {
			return BranchInUseError{Branch: c.Branch, Path: place}
		}
	}
	return nil
}

// Discard deletes the checkout and the branch, with whatever they hold.
func (w Worktree) Discard() error {
	if !exists(w.Folder) {
		return nil
	}
	return w.locked(func(c checkout) error {
		if err := c.checkBranchIsFree(); err != nil {
			return err
		}
		if err := c.remove(); err != nil {
			return err
		}
		if !c.hasBranch() {
			return nil
		}
		_, err := c.repository.run("branch", "--delete", "--force", c.Branch)
		return err
	})
}

// remove deletes the checkout and git's record of it.
func (c checkout) remove() error {
	if exists(c.Path()) {
		if err := os.WriteFile(c.marker(), nil, 0o644); err != nil {
			return err
		}
	}
	if err := removeAll(c.gitDir, c.Path(), c.marker()); err != nil {
		return err
	}
	home := filepath.Dir(c.Path())
	if left, _ := os.ReadDir(home); len(left) == 1 && left[0].Name() == ".gitignore" {
		return removeAll(home)
	}
	return nil
}

// removeAll deletes files or folders in order, and stops at the first that it cannot.
func removeAll(paths ...string) error {
	for _, target := range paths {
		err := os.RemoveAll(target)
		if errors.Is(err, fs.ErrPermission) { // build tools leave read-only folders, as Go does in its module cache
			makeWritable(target)
			err = os.RemoveAll(target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeWritable ignores its failures, which the removal that follows reports.
func makeWritable(root string) {
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
