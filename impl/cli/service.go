package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/ops/autostart"
	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/sdk"
)

// serviceWait is how long an installed server may take to stop, or to answer.
const serviceWait = time.Minute

func serviceCommand() *cobra.Command {
	return noun("service", "Run the server in the background, as you, from each login", "  switchboard service install",
		serviceInstallCommand(),
		&cobra.Command{
			Use: "uninstall", Short: "Stop the service and remove it. Its data stays", Args: cobra.NoArgs,
			Example: "  switchboard service uninstall", RunE: uninstallService,
		})
}

// installedService is what the service commands print for scripts.
type installedService struct {
	File string `json:"file"`
	Text string `json:"text,omitempty"`
}

func serviceInstallCommand() *cobra.Command {
	var flags config.Flags
	var onlyPrint bool
	command := &cobra.Command{
		Use:   "install",
		Short: "Install and start a systemd user unit, or a launchd agent",
		Long: `Install and start a systemd user unit, or a launchd agent. It gets this shell's folder, PATH and SWITCHBOARD_
settings, so run this again when they change.`,
		Example: `  switchboard service install
  switchboard service install --config team.yaml --print`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			flags.DataDir = dataDir(command)
			cfg, err := config.Load(flags, os.Getenv)
			if err != nil {
				return err
			}
			manager, err := autostart.ForSystem(runtime.GOOS)
			if err != nil {
				return err
			}
			server, err := serverToInstall(cfg.DataDir, flags)
			if err != nil {
				return err
			}
			if text := manager.Define(server); onlyPrint {
				return outputOf(command).show(installedService{File: manager.File, Text: text}, text)
			}
			return installService(command, manager, server, cfg.DataDir)
		},
	}
	command.Flags().StringVar(&flags.File, "config", "", configHelp)
	command.Flags().StringVar(&flags.Listen, "listen", "", "the address to serve (default: "+config.Default().Listen+")")
	command.Flags().BoolVar(&onlyPrint, "print", false, "only print the file that it would write")
	return command
}

func serverToInstall(dataDir string, flags config.Flags) (server autostart.Server, err error) {
	// The name that was typed may be a link that outlives an upgrade, where the file behind it does not.
	program, err := exec.LookPath(os.Args[0])
	if err != nil {
		return server, err
	}
	if program, err = filepath.Abs(program); err != nil {
		return server, err
	}
	server.Command = []string{program, "serve", "--data-dir=" + dataDir}
	if flags.File != "" {
		file, err := filepath.Abs(flags.File)
		if err != nil {
			return server, err
		}
		server.Command = append(server.Command, "--config="+file)
	}
	if flags.Listen != "" {
		server.Command = append(server.Command, "--listen="+flags.Listen)
	}
	server.Env = autostart.Environment(os.Environ())
	server.Folder, err = os.Getwd()
	return server, err
}

func installService(command *cobra.Command, manager autostart.Manager, server autostart.Server, dataDir string) error {
	ctx := command.Context()
	wasInstalled, err := manager.Stop(ctx)
	if err != nil {
		return err
	}
	folderIsFree := func() error {
		unlock, err := datadir.Lock(dataDir)
		if err != nil {
			return err
		}
		return unlock()
	}
	if err = folderIsFree(); err != nil && wasInstalled {
		err = keepTrying(ctx, folderIsFree)
	}
	if err != nil {
		return err
	}
	if err := manager.Install(ctx, server); err != nil {
		return err
	}
	if err := keepTrying(ctx, func() error { return askIfUp(ctx, dataDir) }); err != nil {
		return fmt.Errorf("the service is installed, but does not answer (%w). Its log: %s", err, manager.Logs)
	}
	return outputOf(command).show(installedService{File: manager.File},
		"The server is running.\n"+facts("Service", manager.File, "Log", manager.Logs))
}

// askIfUp reaches the server of a data folder, whichever one the environment names.
func askIfUp(ctx context.Context, dataDir string) error {
	address, err := os.ReadFile(filepath.Join(dataDir, sdk.URLFile))
	if err != nil {
		return err
	}
	client, err := sdk.New(strings.TrimSpace(string(address)))
	if err == nil {
		_, err = client.GetHealthWithResponse(ctx)
	}
	return err
}

func keepTrying(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(serviceWait); ; time.Sleep(200 * time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func uninstallService(command *cobra.Command, _ []string) error {
	manager, err := autostart.ForSystem(runtime.GOOS)
	if err != nil {
		return err
	}
	installed, err := manager.Stop(command.Context())
	if err != nil {
		return err
	}
	if !installed {
		return fmt.Errorf("no service is installed: there is no %s", manager.File)
	}
	return outputOf(command).showDeleted(manager.File, os.Remove(manager.File))
}
