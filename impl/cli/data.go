package cli

import "github.com/spf13/cobra"

// dataCommands work on the database itself, not through the API.
func dataCommands() []*cobra.Command { return nil }
