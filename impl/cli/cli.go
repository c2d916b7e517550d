// Package cli is the switchboard command.
package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/server"
)

// The flags that every command takes.
const (
	flagDataDir = "data-dir"
	flagJSON    = "json"
)

// Main runs the command line in os.Args and returns the exit code.
// The options are those of any server that it starts.
func Main(options server.Options) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := Root(options)
	addBuiltIns(root)
	markFailures(root)
	command, err := root.ExecuteContextC(ctx)
	return report(ctx, command, err)
}

// Root is the tree of commands.
func Root(options server.Options) *cobra.Command {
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
	root.SetFlagErrorFunc(wordFlagError)
	root.PersistentFlags().String(flagDataDir, "",
		"the folder of the database and the owner's token (default: ~/.switchboard)")
	root.PersistentFlags().Bool(flagJSON, false, "print JSON, for scripts")

	addGroup(root, "The bridge", askCommand(), runCommand(), jobsCommand(), approvalsCommand(), workflowsCommand(),
		schedulesCommand(), connectCommand(), mcpCommand())
	addGroup(root, "The inbox", inboxCommand(), actionsCommand(), hooksCommand(), sendCommand())
	addGroup(root, "The server", serveCommand(options), statusCommand(), openCommand(), tokensCommand(), usageCommand(),
		initCommand(), serviceCommand(), encoderCommand(), doctorCommand())
	addGroup(root, "Its data", dataCommands()...)
	root.AddCommand(versionCommand(), watchdogCommand())
	return root
}

// addBuiltIns adds cobra's help and completion, and makes them refuse a word that they do not know.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = showHelp
		case "help":
			command.Args = func(_ *cobra.Command, words []string) error {
				found, rest, err := root.Find(words)
				return cmp.Or(err, cobra.NoArgs(found, rest))
			}
		}
	}
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// noun is a command that only holds verbs. Left to itself, cobra would answer an unknown verb with help and success.
func noun(name, short, example string, verbs ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Example: example, Args: cobra.NoArgs, RunE: showHelp}
	command.AddCommand(verbs...)
	return command
}

// onOne is a verb that takes one thing, which the server can list for completion. Its path is such as "jobs show ID".
func onOne(path, short string, list func(*call) ([]string, error), run func(c *call, id string) error) *cobra.Command {
	_, use, _ := strings.Cut(path, " ")
	return &cobra.Command{
		Use: use, Short: short, Example: "  switchboard " + path, Args: cobra.MatchAll(cobra.ExactArgs(1), firstGiven),
		ValidArgsFunction: firstFromServer(list),
		RunE:              remote(func(c *call, args []string) error { return run(c, strings.TrimSpace(args[0])) }),
	}
}

func firstGiven(_ *cobra.Command, args []string) error {
	if strings.TrimSpace(args[0]) == "" {
		return errors.New("the first argument is empty")
	}
	return nil
}
