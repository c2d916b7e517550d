// Package cli is the switchboard command.
package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// Main runs the command line in os.Args and returns the exit code.
func Main() int {
	root := &cobra.Command{
		Use:           "switchboard",
		Short:         "Your Claude Code or Codex as an OpenAI-compatible API, and an inbox for other people's agents",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), watchdogCommand())
	root.AddCommand(dataCommands()...)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "switchboard:", err)
		return 1
	}
	return 0
}
