package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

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

// optional is a query parameter, which is left out when it is empty.
func optional[Text ~string](text Text) *Text {
	if text == "" {
		return nil
	}
	return &text
}

// model is the named profile, which the server also knows by its bare name, or else the caller's usual one.
func (c *call) model(named string) (string, error) {
	if named != "" {
		return named, nil
	}
	names, err := profileNames(c)
	if err != nil {
		return "", err
	}
	if len(names) == 0 || slices.Contains(names, "default") {
		return "bridge/default", nil
	}
	return "bridge/" + names[0], nil
}

func (c *call) status() (*api.Status, error) { return body(c.GetStatusWithResponse(c.ctx)) }

func profileNames(c *call) ([]string, error) {
	status, err := c.status()
	if err != nil {
		return nil, err
	}
	return status.Profiles, nil
}
