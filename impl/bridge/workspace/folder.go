// Package workspace decides where an agent works.
package workspace

import (
	"net/http"
	"os"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Resolve returns the real path of the folder that a job names, which must lie in the workspace if there is one.
// It is empty when there is neither, and the job gets a scratch folder.
func Resolve(workspace, named string) (string, error) {
	if workspace == "" && named == "" {
		return "", nil
	}
	path := named
	if !filepath.IsAbs(named) {
		if workspace == "" {
			return "", invalid("The profile has no workspace, so the folder must be an absolute path.")
		}
		path = filepath.Join(workspace, named)
	}
	resolved, err := config.RealFolder(path)
	switch {
	case workspace != "" && (err != nil || !config.Contains(workspace, resolved)):
		// One message for both, so that a caller learns nothing of what lies outside.
		return "", invalid("There is no folder %.200q in the profile's workspace.", named)
	case err != nil:
		return "", invalid("There is no folder %.200q.", named)
	}
	return resolved, nil
}

// Overlap reports whether work in one folder could touch the other.
func Overlap(a, b string) bool {
	return a != "" && b != "" && (config.Contains(a, b) || config.Contains(b, a))
}

// CheckRepository refuses a folder that no git repository holds.
func CheckRepository(folder string) error {
	for ; folder != "" && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return nil
		}
	}
	return invalid("A worktree needs a folder in a git repository: name one, or give the profile a workspace that is one.")
}

func invalid(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_folder", format, args...)
}
