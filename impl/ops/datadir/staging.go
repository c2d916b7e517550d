package datadir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// stagingPrefix starts the name of a folder in which a backup is put together or unpacked.
const stagingPrefix = ".switchboard-staging-"

// newStaging makes a staging folder inside another. It is locked until remove, which tells it from an abandoned one.
func newStaging(parent string) (folder string, remove func(), err error) {
	if folder, err = os.MkdirTemp(parent, stagingPrefix); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(folder, lockFile))
	_ = lock.Lock() // on a disk without locks, removeAbandoned removes nothing
	return folder, func() {
		_ = os.RemoveAll(folder)
		_ = lock.Close()
	}, nil
}

// removeAbandoned removes the staging folders of commands that were killed, which hold the database and its keys.
func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent) // whoever calls will meet the same error
	for _, entry := range entries {
		folder := filepath.Join(parent, entry.Name())
		isStaged := func(name string) bool { return exists(filepath.Join(folder, name)) }
		// A folder with nothing staged may be about to be locked.
		if !strings.HasPrefix(entry.Name(), stagingPrefix) || !slices.ContainsFunc(backedUp, isStaged) {
			continue
		}
		lock := flock.New(filepath.Join(folder, lockFile))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = os.RemoveAll(folder)
			_ = lock.Close()
		}
	}
}
