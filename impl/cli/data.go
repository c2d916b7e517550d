package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// dataCommands work on the database itself, not through the API.
func dataCommands() []*cobra.Command {
	return []*cobra.Command{backupCommand(), restoreCommand(), migrateCommand()}
}

// configured makes a command run with the configuration that `serve` would have.
func configured(command *cobra.Command, run func(cfg config.Config, args []string) error) *cobra.Command {
	file := command.Flags().String("config", "", configHelp)
	command.RunE = func(_ *cobra.Command, args []string) error {
		cfg, err := config.Load(config.Flags{File: *file, DataDir: dataDir(command)}, os.Getenv)
		if err != nil {
			return err
		}
		return run(cfg, args)
	}
	return command
}

func backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the SQLite database and its keys to one file, while the server runs",
		Long: `Write the SQLite database as it is at one moment, the secret key and the owner's token to a new file.
The server may be running. Whoever can read the file can act as the owner.`,
		Example: `  switchboard backup switchboard-$(date +%F).tar.gz
  sudo -u switchboard switchboard backup /backups/switchboard-$(date +%F).tar.gz --data-dir /var/lib/switchboard/data`,
		Args: cobra.ExactArgs(1),
	}
	return configured(command, func(cfg config.Config, args []string) error {
		if err := datadir.Backup(command.Context(), cfg, args[0]); err != nil {
			return err
		}
		return outputOf(command).show(struct {
			File string `json:"file"`
		}{args[0]}, "Wrote "+args[0]+". It holds the keys, so keep it private.")
	})
}

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into a data folder whose server is stopped",
		Long: `Check a backup whole, then put it into a data folder whose server is stopped.
Run it as the server's user, since only the user who runs it can read the restored files.
Agent jobs that were waiting when it was taken are paused, since they may have run since.
Tokens that the replaced database had revoked stay revoked.`,
		Example: `  sudo -u switchboard switchboard restore /backups/switchboard-2027-01-04.tar.gz --data-dir /var/lib/switchboard/data
  switchboard restore switchboard-2027-01-04.tar.gz --replace`,
		Args: cobra.ExactArgs(1),
	}
	replace := command.Flags().Bool("replace", false, "move the folder's present database and keys aside")
	return configured(command, func(cfg config.Config, args []string) error {
		restored, err := datadir.Restore(command.Context(), cfg, args[0], *replace)
		if restored.Earlier != "" {
			outputOf(command).notef("The earlier files are in %s", restored.Earlier)
		}
		if err != nil {
			return err
		}
		for _, note := range restored.Notes {
			outputOf(command).notef("%s", note)
		}
		return outputOf(command).show(struct {
			DataDir string `json:"data_dir"`
			Earlier string `json:"earlier,omitempty"`
		}{cfg.DataDir, restored.Earlier}, "Restored into "+cfg.DataDir)
	})
}

func migrateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "migrate --to URL",
		Short: "Copy the SQLite database to an empty PostgreSQL one",
		Long: `Copy the SQLite database to an empty PostgreSQL one: all of it or nothing.
Each table's rows are counted on both sides.
Stop the server first. The SQLite file is kept, and never served again.
PGPASSWORD keeps the password out of the URL.`,
		Example: "  switchboard migrate --to postgres://switchboard@db.example.com/switchboard",
		Args:    cobra.NoArgs,
	}
	to := command.Flags().String("to", "", "the PostgreSQL database's URL")
	_ = command.MarkFlagRequired("to") // fails only for an unknown flag
	return configured(command, func(cfg config.Config, _ []string) error {
		counts, err := datadir.Migrate(command.Context(), cfg, *to, progressBar())
		if err != nil {
			return err
		}
		outputOf(command).
			notef("Both databases have these rows. Set `database` to the URL, and start the server on this same " +
				"data folder.")
		return outputOf(command).
			show(counts, table("TABLE ROWS", counts, func(c models.TableCount) []any { return []any{c.Table, c.Rows} }))
	})
}

// redrawInterval has a progress bar on standard error drawn often on a terminal, and seldom in a log.
func redrawInterval() time.Duration {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return 100 * time.Millisecond
	}
	return 10 * time.Second
}

func progressBar() func(done, total int64) {
	var bar *progressbar.ProgressBar
	return func(done, total int64) {
		if bar == nil {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionSetDescription("Copying rows"),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(redrawInterval()),
				progressbar.OptionOnCompletion(func() { fmt.Fprintln(os.Stderr, "\nIndexing for search") }))
		}
		if done%models.BatchSize == 0 || done == total {
			_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
		}
	}
}
