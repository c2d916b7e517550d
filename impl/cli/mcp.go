package cli

import (
	"fmt"
	"slices"
	"strings"

	protocol "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/mcp"
)

func mcpCommand() *cobra.Command {
	known := []string{mcp.ToolsJobs, mcp.ToolsInbox, mcp.ToolsSend}
	var sets []string
	var host bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on stdin and stdout, for Claude Code, Codex or an editor",
		Long: `Serve MCP on stdin and stdout. Each tool calls the running server with your token.

The sets of tools:
  jobs    run, watch and control jobs and workflows
  inbox   read and answer this site's inbox; it brings strangers' text into the session
  send    write to other sites' inboxes; so does this`,
		Example: `  claude mcp add switchboard -- switchboard mcp
  codex mcp add switchboard -- switchboard mcp --tools jobs,inbox
  claude mcp add worker --env SWITCHBOARD_TOKEN=$HOST_TOKEN -- switchboard mcp --host`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for i, set := range sets {
				if sets[i] = strings.ToLower(strings.TrimSpace(set)); !slices.Contains(known, sets[i]) {
					return usage("--tools takes %s, not %q", strings.Join(known, ", "), set)
				}
			}
			if len(sets) == 0 && !host {
				sets = []string{mcp.ToolsJobs}
			}
			api, err := dial(command)
			if err != nil {
				return err
			}
			server := mcp.NewServer(api, sets)
			if host {
				stop, err := server.Host(command.Context())
				if err != nil {
					return err
				}
				defer stop()
			}
			if err := server.Run(command.Context(), &protocol.StdioTransport{}); err != nil && command.Context().Err() == nil {
				return fmt.Errorf("the MCP session on stdin and stdout, which takes one JSON message on each line, broke off: %w", err)
			}
			return nil
		},
	}
	command.Flags().StringSliceVar(&sets, "tools", nil, "the sets of tools to offer (default: jobs, or none with --host)")
	command.Flags().BoolVar(&host, "host", false, "let the session claim and complete channel jobs, and keep its lease")
	return command
}
