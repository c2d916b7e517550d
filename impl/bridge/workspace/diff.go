package workspace

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxDiffFiles is how many files a Diff lists, and maxPatchBytes how much of their patches it holds.
	maxDiffFiles  = 5000
	maxPatchBytes = 8 << 20
	// maxTextFile is the size above which a file is treated as a binary one.
	maxTextFile = 1 << 20
)

// Diff is what changed between two states of a folder. Its JSON form is stored.
type Diff struct {
	Files []FileChange `json:"files,omitempty"`
	// More counts the changed files that are not listed.
	More int `json:"more,omitempty"`
	// Unknown says why the files could not be compared.
	Unknown string `json:"unknown,omitempty"`
}

// FileChange is the change to one file.
type FileChange struct {
	Path      string `json:"path"`
	AttemptID string `json:"attemptId,omitempty"`
	// Status is added, modified or deleted.
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
	// Patch is the hunks of a unified diff. If it has been left out, Omitted is binary or too_large.
	Patch   string `json:"patch,omitempty"`
	Omitted string `json:"omitted,omitempty"`
}

func unknownDiff(cause error) Diff {
	if errors.Is(cause, exec.ErrNotFound) {
		cause = errors.New("git is not on the server's PATH")
	}
	return Diff{Unknown: fmt.Sprintf("The files could not be compared: %v.", cause)}
}

// Diff shows what the branch and the checkout add to the user's HEAD. It is empty if neither is left.
func (w Worktree) Diff() (diff Diff) {
	if !exists(w.Folder) {
		return diff
	}
	err := w.locked(func(c checkout) error {
		if !c.hasBranch() {
			return nil
		}
		base, err := c.repository.run("merge-base", "HEAD", c.ref())
		if err != nil {
			return err
		}
		if !exists(c.Path()) || c.isLeftBehind() || exists(c.unpreparedMarker()) {
			diff, err = compareTrees(c.repository, base, c.ref())
			return err
		}
		temporary, err := os.MkdirTemp("", "switchboard-diff-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temporary)
		snapshot := &Snapshot{store: filepath.Join(temporary, "store"), folder: c.Path(), leaveOut: c.notForCommit()}
		if err := snapshot.create(c.own); err != nil {
			return err
		}
		diff, err = snapshot.compareWith(base)
		return err
	})
	if err != nil {
		return unknownDiff(err)
	}
	return diff
}

// compareTrees returns the difference between two trees or commits.
func compareTrees(g git, from, to string, options ...string) (diff Diff, err error) {
	g = g.withEnv("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.bigFileThreshold",
		"GIT_CONFIG_VALUE_0="+strconv.Itoa(maxTextFile))
	command := func(format ...string) []string {
		return slices.Concat([]string{"diff-tree", "-r", "--no-renames", "--ignore-submodules=none"}, format, options,
			[]string{from, to})
	}
	// For n files, this gives n pairs of a status and a path, and then n lines of counts.
	fields, err := g.list(command("-z", "--raw", "--numstat")...)
	if err != nil || len(fields) == 0 {
		return diff, err
	}
	patches := &cappedText{limit: maxPatchBytes}
	if err := g.runInto(patches, command("--patch")...); err != nil {
		return diff, err
	}
	hunks := splitPatches(patches.text.String())
	if patches.cut {
		hunks = hunks[:len(hunks)-1]
	}

	count := len(fields) / 3
	diff.More = max(0, count-maxDiffFiles)
	for i := range count - diff.More {
		file := fileChange(fields[2*i], fields[2*i+1], fields[2*count+i])
		switch {
		case file.Omitted != "":
		case i < len(hunks):
			file.Patch = hunks[i]
		default:
			file.Omitted = "too_large"
		}
		diff.Files = append(diff.Files, file)
	}
	return diff, nil
}

// fileChange reads git's raw line, which ends in a letter for the status, and its counts, which are "-" for a binary file.
func fileChange(raw, path, counts string) FileChange {
	file := FileChange{Path: path, Status: "modified"}
	switch raw[len(raw)-1] {
	case 'A':
		file.Status = "added"
	case 'D':
		file.Status = "deleted"
	}
	if _, err := fmt.Sscan(counts, &file.Additions, &file.Deletions); err != nil {
		file.Omitted = "binary"
	}
	return file
}

// splitPatches returns the hunks of each file in a patch, without the lines that name the file.
func splitPatches(patch string) []string {
	var files []*strings.Builder
	var header string
	inHunks := false
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") {
			if line != header { // a file that became a link has its header twice
				files = append(files, &strings.Builder{})
			}
			header, inHunks = line, false
		}
		if inHunks = inHunks || strings.HasPrefix(line, "@@"); inHunks {
			files[len(files)-1].WriteString(line)
		}
	}
	hunks := make([]string, len(files))
	for i, file := range files {
		hunks[i] = file.String()
	}
	return hunks
}

// cappedText keeps the start of what is written to it.
type cappedText struct {
	text  strings.Builder
	limit int
	cut   bool
}

func (c *cappedText) Write(data []byte) (int, error) {
	room := min(len(data), c.limit-c.text.Len())
	c.text.Write(data[:room])
	c.cut = c.cut || room < len(data)
	return len(data), nil
}
