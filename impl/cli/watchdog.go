package cli

import (
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

const watchdogName = "watchdog"

func watchdogCommand() *cobra.Command {
	return &cobra.Command{
		Use:    watchdogName,
		Short:  "End the server's CLIs when the server dies. The server starts it.",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(command *cobra.Command, _ []string) error { return process.Watch(command.InOrStdin()) },
	}
}
