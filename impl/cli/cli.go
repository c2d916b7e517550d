// Package cli is the switchboard command.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/sdk"
)

// The flags that every command takes.
const (
	flagDataDir = "data-dir"
	flagJSON    = "json"
)

// Main runs the command line in os.Args and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := &cobra.Command{
		Use:           "switchboard",
		Short:         "Your Claude Code or Codex as an OpenAI-compatible API, and an inbox for other people's agents",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String(flagDataDir, "", "the folder of the database and the owner's token (default: ~/.switchboard)")
	root.PersistentFlags().Bool(flagJSON, false, "print JSON, for scripts")
	root.AddCommand(serveCommand(), watchdogCommand(), mcpCommand())
	root.AddCommand(dataCommands()...)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "switchboard:", err)
		return 1
	}
	return 0
}

// dataDir is the value of --data-dir, which is empty by default.
func dataDir(command *cobra.Command) string { return command.Flag(flagDataDir).Value.String() }

// dial returns the client of the server that the environment or the data folder names.
func dial(command *cobra.Command) (*sdk.Client, error) { return sdk.Find(dataDir(command)) }
