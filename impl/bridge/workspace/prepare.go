package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Preparation says what a fresh checkout is given before an agent works in it.
type Preparation struct {
	Submodules bool
	// Copy has patterns of files in the job's folder.
	Copy []string
	// Setup, if set, runs a command in the place in the checkout that matches the job's folder.
	Setup func(dir string) error
}

// supplies is what a checkout was given. None of it is the agent's work, so it is not committed, and is not lost with the
// checkout.
type supplies struct {
	// Copied files may hold secrets, and are never committed, even if the agent changes them.
	Copied []string `json:"copied"`
	// Fingerprints has one for each file or folder that git does not track, as it was when the agent began.
	Fingerprints map[string]string `json:"fingerprints"`
}

// unpreparedMarker exists from when a checkout is made until it is ready for an agent. It then holds nothing to keep.
func (c checkout) unpreparedMarker() string { return filepath.Join(c.gitDir, "switchboard-unprepared") }

func (c checkout) suppliesFile() string { return filepath.Join(c.gitDir, "switchboard-supplies") }

// prepare makes a new checkout ready. The set-up command may take minutes, so it runs without the repository's lock.
func (w Worktree) prepare(dir string, with Preparation) error {
	var given supplies
	err := w.locked(func(c checkout) (err error) {
		// The set-up runs outside any sandbox, so it must see the user's files and not those that an agent has committed.
		if with.Setup != nil {
			if err := c.goToBase(); err != nil {
				return err
			}
		}
		if with.Submodules {
			fillSubmodules(c.own, c.repository)
		}
		given.Copied, err = c.copyFiles(dir, with.Copy)
		return errors.Join(err, os.MkdirAll(dir, 0o755))
	})
	if err == nil && with.Setup != nil {
		err = with.Setup(dir)
	}
	if err != nil {
		return err
	}
	return w.locked(func(c checkout) error {
		if with.Setup != nil {
			if _, err := c.own.run("checkout", "--force", "--no-recurse-submodules", c.Branch); err != nil {
				return err
			}
		}
		return c.recordSupplies(given)
	})
}

// goToBase checks out the newest commit of the branch that the user's HEAD has too.
func (c checkout) goToBase() error {
	base, err := c.repository.run("merge-base", "HEAD", c.ref())
	if err == nil {
		_, err = c.own.run("checkout", "--detach", "--no-recurse-submodules", base)
	}
	return err
}

// fillSubmodules clones each submodule from the user's own copy, which takes neither a network nor a password. One that
// the user has not filled, or whose commit their copy lacks, stays empty.
func fillSubmodules(into, from git) {
	top, _ := from.run("rev-parse", "--show-toplevel")
	if !exists(filepath.Join(into.dir, ".gitmodules")) || top == "" {
		return
	}
	entries, _ := into.list("ls-files", "-z", "--stage")
	for _, entry := range entries {
		facts, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(facts)
		source, target := filepath.Join(top, name), filepath.Join(into.dir, name)
		if fields[0] != submoduleMode || !exists(filepath.Join(source, ".git")) {
			continue
		}
		clone := git{dir: target, lock: into.lock}
		if clone.succeeds("clone", "--shared", "--no-checkout", source, ".") && clone.succeeds("checkout", "--detach", fields[1]) {
			fillSubmodules(clone, git{dir: source})
		} else if removeAll(target) == nil {
			_ = os.Mkdir(target, 0o755)
		}
	}
}

const submoduleMode = "160000"

// copyFiles returns the paths of the copies, from the top of the checkout. It passes over what the checkout already has.
func (c checkout) copyFiles(dir string, patterns []string) (copied []string, err error) {
	root, err := os.OpenRoot(c.Path()) // a link on the branch must not lead a copy out of the checkout
	if err != nil {
		return nil, err
	}
	defer root.Close()
	prefix, err := filepath.Rel(c.Path(), dir)
	if err != nil {
		return nil, err
	}
	folder := os.DirFS(c.Folder)
	copyOne := func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(prefix, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == homeName || entry.Name() == ".git"):
			return fs.SkipDir
		}
		info, _ := fs.Stat(folder, name)
		if info == nil || !info.Mode().IsRegular() || exists(filepath.Join(c.Path(), target)) {
			return nil
		}
		content, err := fs.ReadFile(folder, name)
		copied = append(copied, target)
		return cmp.Or(err, root.MkdirAll(filepath.Dir(target), 0o755), root.WriteFile(target, content, info.Mode().Perm()))
	}
	for _, pattern := range patterns {
		matches, _ := fs.Glob(folder, path.Clean(pattern)) // the configuration has checked the pattern
		for _, match := range matches {
			if err := fs.WalkDir(folder, match, copyOne); err != nil {
				return nil, fmt.Errorf("copy %s: %w", match, err)
			}
		}
	}
	return copied, nil
}

func (c checkout) recordSupplies(given supplies) error {
	tracked, err := c.own.list("ls-files", "-z")
	if err != nil {
		return err
	}
	untracked, err := untrackedFiles(os.DirFS(c.Path()), tracked)
	if err != nil {
		return err
	}
	// Git names each file that it would commit, where untrackedFiles names only their folder.
	committable, err := c.own.list("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	given.Fingerprints = map[string]string{}
	for _, name := range slices.Concat(untracked, committable) {
		given.Fingerprints[name] = c.fingerprint(name)
	}
	encoded, err := json.Marshal(given)
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.suppliesFile(), encoded, 0o600); err != nil {
		return err
	}
	return os.Remove(c.unpreparedMarker())
}

// fingerprint changes when a file does, or any file below a folder. It is empty if one cannot be looked at. What git
// keeps of a submodule is left out, since merely asking for its status rewrites the index.
func (c checkout) fingerprint(name string) string {
	sum := sha256.New()
	err := filepath.WalkDir(filepath.Join(c.Path(), name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(file, "/.git/index") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		// A file that is named by itself may be committed, so only its content counts. A folder's could be too many to read.
		if !strings.HasSuffix(name, "/") && info.Mode().IsRegular() && info.Size() <= maxTextFile {
			content, err := os.ReadFile(file)
			fmt.Fprintln(sum, info.Mode(), sha256.Sum256(content))
			return err
		}
		fmt.Fprintln(sum, file, info.Size(), info.Mode(), info.ModTime().UnixNano())
		return nil
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// supplies is empty for a checkout that was given nothing.
func (c checkout) supplies() (given supplies) {
	encoded, _ := os.ReadFile(c.suppliesFile())
	_ = json.Unmarshal(encoded, &given)
	return given
}

// isAsSupplied reports whether a file or folder was given to the checkout, and has not changed since.
func (c checkout) isAsSupplied(given supplies, name string) bool {
	return given.Fingerprints[name] != "" && given.Fingerprints[name] == c.fingerprint(name)
}

// notForCommit returns a test for the untracked files that stay off the branch, and out of its diff.
func (c checkout) notForCommit() func(name string) bool {
	given := c.supplies()
	return func(name string) bool { return slices.Contains(given.Copied, name) || c.isAsSupplied(given, name) }
}

// keepCopiesOut takes the copied files out of the index, and fails if the agent has committed one.
func (c checkout) keepCopiesOut() error {
	copied := c.supplies().Copied
	if len(copied) == 0 {
		return nil
	}
	usersHead, err := c.repository.run("rev-parse", "HEAD")
	if err != nil {
		return err
	}
	added, err := c.own.list("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", usersHead+"..HEAD")
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(added, func(name string) bool { return slices.Contains(copied, name) }); i >= 0 {
		return fmt.Errorf("the agent has committed %s, which was copied for it and may hold secrets. "+
			"Take it out of the history of the branch %s", added[i], c.Branch)
	}
	_, err = c.own.withStdin(strings.Join(copied, "\x00")+"\x00").run("update-index", "--force-remove", "-z", "--stdin")
	return err
}
