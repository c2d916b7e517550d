package cli

import (
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/server"
)

const configHelp = "the YAML file of settings (default: config.yaml in the data folder, if there is one)"

func serveCommand(options server.Options) *cobra.Command {
	var flags config.Flags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Example: `  switchboard serve
  switchboard serve --config team.yaml --data-dir /var/lib/switchboard`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			flags.DataDir = dataDir(command)
			cfg, err := config.Load(flags, os.Getenv)
			if err != nil {
				return err
			}
			if outputOf(command).asJSON {
				cfg.Log.Format = "json"
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			options.Log = newLogger(command.ErrOrStderr(), cfg.Log)
			for _, name := range cfg.UnknownVariables(os.Environ()) {
				options.Log.Warn("a variable "+config.UnknownVariable, "name", name)
			}
			options.Banner = command.OutOrStdout()
			options.Watchdog = []string{self, watchdogName}
			return server.Run(command.Context(), cfg, options)
		},
	}
	command.Flags().StringVar(&flags.File, "config", "", configHelp)
	command.Flags().StringVar(&flags.Listen, "listen", "", "the address to serve (default: "+config.Default().Listen+")")
	return command
}

func newLogger(out io.Writer, settings config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.Level}
	if settings.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
