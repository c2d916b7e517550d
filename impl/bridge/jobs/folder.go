package jobs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// inFolder does a job's work in its folder or its worktree, and records what that changed.
func (a *attempt) inFolder(ctx context.Context, readOnly bool, work func(dir string) (turn.Answer, error)) (turn.Answer, error) {
	dir, err := a.enterFolder()
	if err != nil {
		return turn.Answer{}, err
	}
	if a.job.Branch != "" {
		return a.inWorktree(ctx, workspace.Worktree{Folder: dir, Branch: a.job.Branch}, work)
	}
	if !readOnly {
		defer a.watchFolder(dir)()
	}
	return work(dir)
}

// enterFolder checks again what was checked at submission: the configuration, or a link, may have changed since.
func (a *attempt) enterFolder() (string, error) {
	if err := mayRunAgents(a.job.Principal, a.profile); err != nil {
		return "", err
	}
	if a.job.Scratch {
		return a.job.Folder, os.MkdirAll(a.job.Folder, 0o700)
	}
	return workspace.Resolve(a.profile.Config.Workspace, a.job.Folder)
}

// temporaryFolder names a place for files that last only as long as the attempt. It lies in the workers' folder, which the
// server empties when it starts, under a name that no profile can have.
func (a *attempt) temporaryFolder(kind string) string {
	return filepath.Join(a.engine.cfg.DataDir, "workers", kind+".files", a.job.ID)
}

// inWorktree commits after a success. After anything else the worktree stays, to be resumed or looked into.
func (a *attempt) inWorktree(
	ctx context.Context, tree workspace.Worktree, work func(dir string) (turn.Answer, error),
) (answer turn.Answer, err error) {
	// The path is stored first, so that no crash can leave a worktree which no job names.
	err = a.write(func(tx *models.Tx, job *models.Job) error {
		job.Worktree, job.Uncommitted = tree.Path(), nil
		return saveWork(tx, job)
	})
	if err != nil {
		return answer, err
	}
	with := a.engine.preparation(ctx, a.profile, a.report)
	if a.job.Principal == access.InboxID && a.job.ReadOnly { // a stranger's message starts no command
		with.Setup = nil
	}
	dir, err := tree.Open(with)
	if err != nil {
		return answer, worktreeRefusal("The job's worktree could not be opened", err)
	}
	defer a.recordWorktreeDiff(tree)
	if answer, err = work(dir); err != nil {
		return answer, err
	}
	return answer, a.commit(tree)
}

func (a *attempt) commit(tree workspace.Worktree) error {
	commit := tree.Commit
	if a.job.Step.KeepsWorktree {
		commit = tree.Save
	}
	uncommitted, err := commit(commitMessage(a.job))
	if err != nil {
		return worktreeRefusal("The agent's work is still in "+tree.Path()+", since it could not be committed", err)
	}
	return a.write(func(tx *models.Tx, job *models.Job) error {
		noteCommit(job, uncommitted)
		if job.Step.KeepsWorktree {
			job.Worktree = tree.Path()
		}
		return saveWork(tx, job)
	})
}

// maxUncommitted is how many of a worktree's uncommitted paths a job lists.
const maxUncommitted = 50

// noteCommit records what a worktree still holds after its commit. One that held nothing more has been removed.
func noteCommit(job *models.Job, uncommitted []string) {
	job.Uncommitted = uncommitted[:min(len(uncommitted), maxUncommitted)]
	if len(uncommitted) == 0 {
		job.Worktree = ""
	}
}

func commitMessage(job *models.Job) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(job.Prompt), "\n")
	return fmt.Sprintf("%.72s\n\nSwitchboard job %s", strings.ReplaceAll(subject, "\x00", ""), job.ID)
}
