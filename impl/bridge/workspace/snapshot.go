package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// These bound the cost of a snapshot. They count only the files that the folder's repository does not already hold.
const (
	maxSnapshotFiles = 20_000
	maxSnapshotBytes = 256 << 20
	snapshotTimeout  = 20 * time.Second
)

var errTooMuch = errors.New("the folder holds over 20,000 files or 256 MiB that are not committed to git")

// Snapshot remembers the files of a folder, so that they can be compared later. It keeps them in a git repository of its
// own, the store, which borrows what the folder's repository already holds and never writes to it.
type Snapshot struct {
	store, folder string
	// private is a folder whose files must never be read, if it lies in the other.
	private string
	// leaveOut, if set, picks files that are not compared.
	leaveOut func(name string) bool

	mu sync.Mutex
	// failure is why no snapshot could be taken.
	failure error
}

// TakeSnapshot makes a store in a new folder. If it cannot, the snapshot's Diff says why.
func TakeSnapshot(store, folder, private string) *Snapshot {
	s := ReopenSnapshot(store, folder, private)
	if s.failure = s.create(git{dir: folder}); s.failure != nil {
		return s
	}
	var tree string
	if tree, s.failure = s.writeTree(); s.failure == nil {
		s.failure = os.WriteFile(s.startFile(), []byte(tree), 0o600)
	}
	return s
}

// ReopenSnapshot takes up a store that an earlier process left.
func ReopenSnapshot(store, folder, private string) *Snapshot {
	_ = os.Remove(filepath.Join(store, "index.lock")) // that process may have been killed in the middle of a command
	return &Snapshot{store: store, folder: folder, private: private}
}

// Diff compares the folder with the snapshot.
func (s *Snapshot) Diff() Diff {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return unknownDiff(s.failure)
	}
	start, err := os.ReadFile(s.startFile())
	if errors.Is(err, fs.ErrNotExist) { // the agent never started, or the snapshot has been removed
		return Diff{}
	}
	if err != nil {
		return unknownDiff(err)
	}
	diff, err := s.compareWith(string(start))
	if err != nil {
		return unknownDiff(err)
	}
	return diff
}

// Remove deletes the store.
func (s *Snapshot) Remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = removeAll(s.store) // what is left is removed at the next start
}

// startFile holds the id of the tree that the folder was at the start.
func (s *Snapshot) startFile() string { return filepath.Join(s.store, "start") }

func (s *Snapshot) git() git {
	return git{dir: s.folder, env: []string{"GIT_DIR=" + s.store}, timeout: snapshotTimeout}
}

// create makes the store. source runs commands in the folder's own repository, if it has one.
func (s *Snapshot) create(source git) error {
	if err := os.MkdirAll(s.store, 0o700); err != nil {
		return err
	}
	output, err := source.run("rev-parse", "--path-format=absolute", "--show-toplevel", "--show-object-format",
		"--git-path", "objects", "--git-path", "index", "--git-path", "info/exclude")
	facts := strings.Split(output, "\n")
	// In a folder that its repository ignores, such as a scratch folder below a tracked home, git would see no files.
	if err != nil || len(facts) != 5 || source.succeeds("check-ignore", "--quiet", ".") {
		return s.initialise(s.folder, "sha1")
	}
	top, format, objects, index, exclude := facts[0], facts[1], facts[2], facts[3], facts[4]
	if err := s.initialise(top, format); err != nil {
		return err
	}
	// The index tells which files are unchanged without reading them.
	return errors.Join(
		os.WriteFile(filepath.Join(s.store, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600),
		copyIfThere(index, filepath.Join(s.store, "index")),
		copyIfThere(exclude, filepath.Join(s.store, "info", "exclude")),
	)
}

func (s *Snapshot) initialise(top, objectFormat string) error {
	_, err := s.git().withEnv("GIT_WORK_TREE="+top).run("init", "--quiet", "--template=", "--object-format="+objectFormat)
	return err
}

// copyIfThere keeps the file's time, by which git knows whether it can trust an index.
func copyIfThere(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600),
		os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (s *Snapshot) compareWith(start string) (Diff, error) {
	now, err := s.writeTree()
	if err != nil {
		return Diff{}, err
	}
	return compareTrees(s.git(), start, now, "--relative")
}

// writeTree stores the folder's files as they are now, and returns the id of their tree.
func (s *Snapshot) writeTree() (string, error) {
	g := s.git()
	listing := []string{"ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", "."}
	if private, err := config.RealFolder(s.private); err == nil && s.private != "" && config.Contains(s.folder, private) {
		listing = append(listing, ":(exclude,literal)"+private)
	}
	names, err := g.list(listing...)
	if err != nil {
		return "", err
	}
	if s.leaveOut != nil {
		names = slices.DeleteFunc(names, s.leaveOut)
	}
	if len(names) > maxSnapshotFiles {
		return "", errTooMuch
	}
	var small strings.Builder
	var size int64
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(s.folder, name))
		switch {
		case strings.HasSuffix(name, "/"): // a repository within this one
		case err == nil && info.Size() > maxTextFile && !info.IsDir():
			if err := s.addStandIn(name, info); err != nil {
				return "", err
			}
		default: // also a file that has been deleted
			small.WriteString(name + "\x00")
			if err == nil {
				size += info.Size()
			}
		}
	}
	if size > maxSnapshotBytes {
		return "", errTooMuch
	}
	_, err = g.withStdin(small.String()).run("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	if err != nil {
		return "", err
	}
	return g.run("write-tree")
}

// addStandIn stores a large file's size and time in place of its content. The NUL makes git treat that as binary.
func (s *Snapshot) addStandIn(name string, info fs.FileInfo) error {
	g := s.git()
	standIn := fmt.Sprintf("\x00%d %d", info.Size(), info.ModTime().UnixNano())
	id, err := g.withStdin(standIn).run("hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	prefix, err := g.run("rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	_, err = g.withStdin("100644 "+id+"\t"+prefix+name+"\x00").run("update-index", "-z", "--index-info")
	return err
}
