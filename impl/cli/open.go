package cli

import (
	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func openCommand() *cobra.Command {
	var onlyPrint bool
	command := &cobra.Command{
		Use:   "open",
		Short: "Sign a browser in to the console",
		Long:  "Print and open a link that signs a browser in as you. It holds no token, and works once, within 5 minutes.",
		Example: `  switchboard open
  switchboard open --print`,
		Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			made, err := c.CreateSignInLinkWithResponse(c.ctx, api.Empty{})
			if err != nil {
				return err
			}
			link := struct {
				*api.SignInLink
				URL string `json:"url"`
			}{made.JSON201, c.URL + made.JSON201.Path}
			if err := c.show(link, link.URL); err != nil || onlyPrint || c.asJSON {
				return err
			}
			browser.Stdout, browser.Stderr = nil, nil
			if err := browser.OpenURL(link.URL); err != nil {
				c.notef("No browser opened. Open the link yourself within 5 minutes.")
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&onlyPrint, "print", false, "only print the link")
	return command
}
