package cli

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/config"
	"github.com/switchboard/switchboard/impl/server"
)

func serveCommand() *cobra.Command {
	var flags config.Flags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Example: `  switchboard serve
  switchboard serve --config team.yaml --data-dir /var/lib/switchboard`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, err := config.Load(flags, os.Getenv)
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return server.Run(ctx, cfg, server.Options{
				Log: newLogger(command.ErrOrStderr(), cfg.Log), Banner: command.OutOrStdout(), Watchdog: []string{self, watchdogName},
			})
		},
	}
	command.Flags().StringVar(&flags.File, "config", "", "the YAML file of settings (default: config.yaml in the data folder, if there is one)")
	command.Flags().StringVar(&flags.DataDir, "data-dir", "", "the folder for the database and the owner's token (default: ~/.switchboard)")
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
