// Package cli is the switchboard command.
package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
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

	root := Root()
	markFailures(root)
	command, err := root.ExecuteContextC(ctx)
	return report(ctx, command, err)
}

// Root is the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "switchboard",
		Short: "Your Claude Code or Codex as an OpenAI-compatible API, and an inbox for other people's agents",
		Long: `Your Claude Code or Codex as an OpenAI-compatible API, and an inbox for other people's agents.

Commands find the server through SWITCHBOARD_URL and SWITCHBOARD_TOKEN or, without them, the data folder.`,
		Example: `  switchboard serve
  switchboard ask "Name three rivers"
  switchboard open`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String(flagDataDir, "", "the folder of the database and the owner's token (default: ~/.switchboard)")
	root.PersistentFlags().Bool(flagJSON, false, "print JSON, for scripts")

	addGroup(root, "The bridge", askCommand(), runCommand(), jobsCommand(), workflowsCommand(), connectCommand(), mcpCommand())
	addGroup(root, "The inbox", inboxCommand(), actionsCommand(), sendCommand())
	addGroup(root, "The server", serveCommand(), statusCommand(), openCommand(), tokensCommand(), initCommand(), doctorCommand())
	addGroup(root, "Its data", dataCommands()...)
	root.AddCommand(versionCommand(), watchdogCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	if len(commands) > 0 {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	}
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// noun is a command that only holds verbs. Left to itself, cobra would answer an unknown verb with help and success.
func noun(name, short, example string, verbs ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(verbs...)
	return command
}

// onOne is a verb that takes one thing, which the server can list for completion. Its path is such as "jobs show ID".
func onOne(path, short string, list func(*call) ([]string, error), run func(c *call, id string) error) *cobra.Command {
	_, use, _ := strings.Cut(path, " ")
	return &cobra.Command{
		Use: use, Short: short, Example: "  switchboard " + path, Args: cobra.ExactArgs(1), ValidArgsFunction: firstFromServer(list),
		RunE: remote(func(c *call, args []string) error { return run(c, strings.TrimSpace(args[0])) }),
	}
}

// dataDir is the value of --data-dir, which is empty by default.
func dataDir(command *cobra.Command) string { return command.Flag(flagDataDir).Value.String() }

// dial returns the client of the server that the environment or the data folder names.
func dial(command *cobra.Command) (*sdk.Client, error) { return sdk.Find(dataDir(command)) }

// call is one run of a command that talks to the server.
type call struct {
	*sdk.Client
	output
	ctx     context.Context
	command *cobra.Command
}

// remote makes a command's RunE.
func remote(run func(c *call, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		client, err := dial(command)
		if err != nil {
			return err
		}
		return run(&call{Client: client, output: outputOf(command), ctx: command.Context(), command: command}, args)
	}
}

// body is the result of a call that answers 200.
func body[T any](response interface{ GetJSON200() *T }, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return response.GetJSON200(), nil
}
