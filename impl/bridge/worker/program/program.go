// Package program is what the workers share in running a profile's CLI: finding it, checking
// its version, giving it an environment, and putting its failures into words.
package program

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/mod/semver"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

// Product describes a CLI.
type Product struct {
	Title string
	// Command is the usual name of its program.
	Command string
	// Oldest is the oldest version that the conformance suite has passed on. If it is empty, the version is not asked.
	Oldest string
	// Install and SignIn are commands for the user to run.
	Install, SignIn string
	// Remedies replace the usual advice for some failures.
	Remedies map[turn.FailureCode]string
	// KeyVariable is where it looks for an API key.
	KeyVariable string
	// HomeVariable names the folder of its settings and sign-in.
	HomeVariable string
	// Inherited matches further variables that it gets from the server. It may be nil.
	Inherited *regexp.Regexp
	// SignInLock, if set, names what exists while a process with this environment is renewing its sign-in.
	SignInLock func(env map[string]string) string
	// Leftover, if set, names the file that a process with this environment leaves behind when it is killed.
	Leftover func(env map[string]string, pid int) string
}

// Program is the CLI of one profile.
type Program struct {
	product    Product
	settings   worker.Settings
	supervisor *process.Supervisor
	// secrets takes secret values out of a text.
	secrets atomic.Pointer[strings.Replacer]

	// checking guards accepted. It is a channel so that a cancelled caller need not wait for it.
	checking chan struct{}
	accepted installed
}

type installed struct {
	file    os.FileInfo
	version string
}

// New returns the CLI of one profile. It starts nothing.
func New(product Product, settings worker.Settings, supervisor *process.Supervisor) *Program {
	settings.Command = cmp.Or(settings.Command, product.Command)
	p := &Program{product: product, settings: settings, supervisor: supervisor, checking: make(chan struct{}, 1)}
	p.Conceal(nil)
	return p
}

// Conceal keeps the values of these variables out of messages, as the profile's own always are.
func (p *Program) Conceal(variables map[string]string) {
	p.secrets.Store(newRedactor(p.product, variables, p.settings.Env))
}

// Launch is one way to start the CLI.
type Launch struct {
	// Args come before the profile's.
	Args []string
	// Switches are variables of ours, which the profile's override.
	Switches map[string]string
	// Forced are variables that override even the profile's.
	Forced map[string]string
	// Dir defaults to the empty folder.
	Dir string
	// TempVariable, if set, is the variable that gives the process a temporary folder, which is deleted when it ends.
	TempVariable string
}

// Start runs the CLI, if it is installed and new enough.
func (p *Program) Start(ctx context.Context, launch Launch) (*process.Process, error) {
	path, _, err := p.Locate(ctx)
	if err != nil {
		return nil, err
	}
	launch.Args = slices.Concat(launch.Args, p.settings.Args)
	return p.start(path, launch)
}

func (p *Program) start(path string, launch Launch) (*process.Process, error) {
	if launch.Dir == "" {
		var err error
		if launch.Dir, err = p.Scratch("empty"); err != nil {
			return nil, err
		}
	} else if _, err := os.Stat(launch.Dir); err != nil {
		return nil, p.Fail(turn.FailCLICrashed, "its folder cannot be used: "+err.Error())
	}
	env := p.Environment()
	maps.Copy(env, launch.Switches)
	var temp string
	if launch.TempVariable != "" {
		var err error
		if temp, err = p.Scratch(filepath.Join("temp", rand.Text())); err != nil {
			return nil, err
		}
		env[launch.TempVariable] = temp
	}
	maps.Copy(env, p.settings.Env)
	maps.Copy(env, launch.Forced)
	command := process.Command{Path: path, Args: launch.Args, Env: environ(env), Dir: launch.Dir}
	if p.product.SignInLock != nil {
		command.SignInLock = p.product.SignInLock(env)
	}
	command.Ended = func(pid int) {
		if leftover := p.product.Leftover; leftover != nil {
			_ = os.Remove(leftover(env, pid)) // after a clean exit there is none
		}
		_ = os.RemoveAll(temp) // which does nothing with an empty path
	}
	started, err := p.supervisor.Start(command)
	if err != nil {
		_ = os.RemoveAll(temp)
		return nil, p.Fail(turn.FailCLICrashed, err.Error())
	}
	return started, nil
}

// Environment returns the variables that the CLI gets, without those of any Launch.
func (p *Program) Environment() map[string]string {
	return Environment(p.product, os.Environ(), p.settings.Env)
}

// Scratch returns the absolute path of a private folder, which it makes if need be.
func (p *Program) Scratch(name string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(p.settings.ScratchDir, name))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", p.Fail(turn.FailCLICrashed, "its scratch folder cannot be made: "+err.Error())
	}
	return dir, nil
}

// Output runs a subcommand, without the profile's arguments, and returns what it printed even if it failed.
func (p *Program) Output(ctx context.Context, path string, args ...string) ([]byte, error) {
	running, err := p.start(path, Launch{Args: args})
	if err != nil {
		return nil, err
	}
	defer running.End()
	running.CloseInput()
	var output []byte
	stalled := after(p.settings.StallTimeout)
	for {
		select {
		case line, ok := <-running.Lines():
			if ok {
				output = append(append(output, line...), '\n')
				continue
			}
			if _, err := running.Exit(); err != nil {
				return output, p.Crashed(running)
			}
			return output, nil
		case <-stalled:
			return nil, p.hung()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Locate finds the CLI and checks its version, which is asked again only when the file has changed.
func (p *Program) Locate(ctx context.Context) (path, version string, err error) {
	var file os.FileInfo
	path, err = exec.LookPath(p.settings.Command)
	if err == nil {
		path, _ = filepath.Abs(path)
		file, err = os.Stat(path)
	}
	if err != nil {
		return "", "", p.Fail(turn.FailCLIMissing, fmt.Sprintf("there is no program %q", p.settings.Command))
	}
	if p.product.Oldest == "" {
		return path, "", nil
	}
	select {
	case p.checking <- struct{}{}:
		defer func() { <-p.checking }()
	case <-ctx.Done():
		return path, "", ctx.Err()
	}
	if known := p.accepted.file; known != nil && os.SameFile(known, file) && known.ModTime().Equal(file.ModTime()) {
		return path, p.accepted.version, nil
	}
	output, err := p.Output(ctx, path, "--version")
	if err != nil {
		return path, "", err
	}
	version = string(versionPattern.Find(output))
	if semver.Compare("v"+version, "v"+p.product.Oldest) < 0 {
		return path, version, p.Fail(turn.FailCLITooOld, "its version is "+cmp.Or(version, "unknown"))
	}
	p.accepted = installed{file: file, version: version}
	return path, version, nil
}

// Probe reports on the installation. It calls signedIn only if the CLI is there and new enough.
func (p *Program) Probe(ctx context.Context, signedIn func(path string) error) worker.Health {
	path, version, err := p.Locate(ctx)
	if err == nil {
		err = signedIn(path)
	}
	health := worker.Health{Path: path, Version: version}
	if err != nil && !errors.As(err, &health.Problem) {
		health.Problem = p.Fail(turn.FailCLIHung, "the check was given up")
	}
	return health
}

// Next waits for the next of a CLI's messages. An untimed wait is not subject to the stall timeout.
// The queue is closed when the CLI's output ends.
func Next[T any](
	ctx context.Context, p *Program, from *process.Process, queue *process.Queue[T], untimed bool,
) (item T, err error) {
	if err := ctx.Err(); err != nil {
		return item, err
	}
	var stalled <-chan time.Time
	if !untimed {
		stalled = after(p.settings.StallTimeout)
	}
	select {
	case <-queue.Ready():
		if item, ok := queue.Take(); ok {
			return item, nil
		}
		return item, p.Crashed(from)
	case <-stalled:
		return item, p.hung()
	case <-ctx.Done():
		return item, ctx.Err()
	}
}

// after never fires for a timeout of zero.
func after(timeout time.Duration) <-chan time.Time {
	if timeout <= 0 {
		return nil
	}
	return time.After(timeout)
}
