// Package workspace decides which folder an agent works in, and looks after the git worktrees of jobs.
package workspace

import (
	"net/http"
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

// Join is Resolve without looking at the disk, for use inside a transaction. The job resolves the path when it starts.
func Join(workspace, named string) string {
	if filepath.IsAbs(named) {
		return named
	}
	return filepath.Join(workspace, named)
}

// Overlap reports whether work in one folder could touch the other.
func Overlap(a, b string) bool {
	return a != "" && b != "" && (config.Contains(a, b) || config.Contains(b, a))
}

func invalid(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_folder", format, args...)
}
