package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/sdk"
)

// The exit codes beside 0. The last two are those of timeout(1) and of a shell.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitUnreachable = 3
	exitTimedOut    = 124
	exitInterrupted = 130
)

// exitError is an error with the code to exit with.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

func usage(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// markFailures gives a code to the errors of every command that has begun to run. Any other error is cobra's, about usage.
func markFailures(command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error { return withCode(run(command, args)) }
	}
	for _, below := range command.Commands() {
		markFailures(below)
	}
}

func withCode(err error) error {
	if _, coded := errors.AsType[exitError](err); coded || err == nil {
		return err
	}
	if request, sent := errors.AsType[*url.Error](err); sent {
		if dialling, found := errors.AsType[*net.OpError](request); found && dialling.Op == "dial" {
			return exitError{fmt.Errorf("the server does not answer (%w). Is it running?", dialling), exitUnreachable}
		}
	}
	if errors.Is(err, sdk.ErrNoServer) {
		return exitError{err, exitUnreachable}
	}
	return exitError{err, exitFailed}
}

// report prints a command's error, and returns the exit code.
func report(ctx context.Context, command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		return exitInterrupted
	}
	out := outputOf(command)
	out.notef("switchboard: %v", err)
	if coded, found := errors.AsType[exitError](err); found && coded.code != exitUsage {
		return coded.code
	}
	out.notef("Run '%s --help' for usage.", command.CommandPath())
	return exitUsage
}
