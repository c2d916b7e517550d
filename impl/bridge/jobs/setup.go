package jobs

import (
	"context"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
)

// preparation is what a profile's fresh worktrees are given. report hears of the set-up command as of a tool's use.
func (e *Engine) preparation(ctx context.Context, p *profile.Profile, report func(worker.Activity)) workspace.Preparation {
	settings := p.Config.Worktree
	with := workspace.Preparation{Submodules: settings.Submodules, Copy: settings.Copy}
	if strings.TrimSpace(settings.Setup) == "" {
		return with
	}
	with.Setup = func(dir string) error {
		output, err := e.auditedShell(ctx, report, "worktree_setup", settings.Setup, dir, commandEnvironment(p))
		if err != nil {
			return fmt.Errorf("the profile's worktree.setup failed (%w): %s", err, lastLines(output))
		}
		return nil
	}
	return with
}
