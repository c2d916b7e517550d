package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
)

// setupTool is what the audit calls a worktree's set-up command.
const setupTool = "worktree_setup"

// preparation is what a profile's fresh worktrees are given. report hears of the set-up command as of a tool's use.
func (e *Engine) preparation(ctx context.Context, p *profile.Profile, report func(worker.Activity)) workspace.Preparation {
	settings := p.Config.Worktree
	with := workspace.Preparation{Submodules: settings.Submodules, Copy: settings.Copy}
	if strings.TrimSpace(settings.Setup) == "" {
		return with
	}
	with.Setup = func(dir string) error {
		input, _ := json.Marshal(map[string]string{"command": settings.Setup}) // strings always encode
		report(worker.ToolRequested{ID: setupTool, Name: setupTool, Input: input})
		output, err := e.supervisor.RunShell(ctx, settings.Setup, dir,
			program.Environment(program.Product{}, os.Environ(), p.Config.Env))
		quoted, _ := json.Marshal(output)
		report(worker.ToolFinished{ID: setupTool, Failed: err != nil, Output: quoted})
		if err != nil {
			lastLines := strings.ToValidUTF8(output[max(0, len(output)-500):], "")
			return fmt.Errorf("the profile's worktree.setup failed (%w): %s", err, lastLines)
		}
		return nil
	}
	return with
}
