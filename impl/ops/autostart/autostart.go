// Package autostart has the system run the server as the user, with their sign-ins and folders.
package autostart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/profile"
)

// Server is how the server is to be started.
type Server struct {
	// Command is the program, by its whole path, and its arguments.
	Command []string
	Folder  string
	Env     map[string]string
}

var (
	settings = regexp.MustCompile(`^(SWITCHBOARD_\w+|HF_ENDPOINT)$`)
	// notKept are the variables of a client, and those that lose their meaning when this login ends.
	notKept = regexp.MustCompile(`^(SWITCHBOARD_(URL|TOKEN)|TMPDIR|DBUS_\w+|XDG_(RUNTIME_DIR|SESSION_\w+|SEAT|VTNR))$`)
)

// Environment picks the variables with which the server will do as it would have done in the user's shell.
func Environment(environ []string) map[string]string {
	kept := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if (settings.MatchString(name) || profile.Inherited(name)) && !notKept.MatchString(name) {
			kept[name] = value
		}
	}
	return kept
}

// Manager is the system's way to run a user's programs in the background.
type Manager struct {
	// File is where the server's definition is kept.
	File string
	// Logs says where the server's output goes.
	Logs string
	// Define returns the text of File.
	Define func(Server) string

	// reach fails if the manager cannot be used. The rest are run in order.
	reach, stop []string
	start       [][]string
}

// ForSystem returns the manager of an operating system, which is named as in runtime.GOOS.
func ForSystem(system string) (Manager, error) {
	switch system {
	case "linux":
		return systemd()
	case "darwin":
		return launchd()
	default:
		return Manager{}, fmt.Errorf("a service can be installed on Linux and macOS, and this is %s", system)
	}
}

// Stop stops the server if it is installed, and keeps it from starting again.
func (m Manager) Stop(ctx context.Context) (installed bool, err error) {
	if err := run(ctx, m.reach); err != nil {
		return false, fmt.Errorf("this user's services cannot be reached: %w", err)
	}
	if _, err := os.Stat(m.File); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, run(ctx, m.stop)
}

// Install starts the server now, and at each login.
func (m Manager) Install(ctx context.Context, server Server) error {
	if err := os.MkdirAll(filepath.Dir(m.File), 0o755); err != nil {
		return err
	}
	// The file is made anew so that it gets this mode, since its variables may hold secrets.
	if err := cmp.Or(os.RemoveAll(m.File), os.WriteFile(m.File, []byte(m.Define(server)), 0o600)); err != nil {
		return err
	}
	for _, command := range m.start {
		if err := run(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

func run(ctx context.Context, command []string) error {
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %s", strings.Join(command, " "), cmp.Or(strings.TrimSpace(string(output)), err.Error()))
	}
	return nil
}
