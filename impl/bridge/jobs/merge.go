package jobs

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// MergeWork brings an ended job's branch into the user's checkout. What the job left uncommitted is committed first, since
// its diff shows that too. The worktree goes, unless it holds files that a branch cannot take.
func (e *Engine) MergeWork(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return e.whileEnded(ctx, caller, id, func(job *models.Job) (*models.Job, error) {
		err := e.checkMayMerge(ctx, caller, job)
		if err == nil && job.Work != models.WorkMerged {
			job, err = e.merge(context.WithoutCancel(ctx), job)
		}
		if err != nil {
			return nil, err
		}
		return job, deleteMergedBranch(job)
	})
}

// runMerge runs a workflow's merge step. Nothing stops it once it has begun, since it changes the user's files.
func (a *attempt) runMerge(ctx context.Context) (turn.Answer, error) {
	if _, err := a.enterFolder(); err != nil {
		return turn.Answer{}, err
	}
	job := a.job
	if job.Work != models.WorkMerged { // an earlier attempt or a person may have done it
		if _, err := a.engine.merge(context.WithoutCancel(ctx), job); err != nil {
			return turn.Answer{}, err
		}
	}
	said := "Merged " + job.Branch + " into " + workspace.CurrentBranch(job.Folder) + "."
	return turn.Answer{Text: said, Finish: turn.FinishStop}, deleteMergedBranch(job)
}

// deleteMergedBranch comes after the merge has been recorded, so that one which a crash cut short can be repeated.
func deleteMergedBranch(job *models.Job) error {
	if err := worktreeOf(job).DeleteMergedBranch(); err != nil {
		return worktreeRefusal("The work is merged, but its branch could not be deleted", err)
	}
	return nil
}

func (e *Engine) checkMayMerge(ctx context.Context, caller access.Principal, job *models.Job) error {
	if job.Branch == "" || job.Work == models.WorkDiscarded {
		return problem.New(http.StatusConflict, "no_own_work", "The job has no branch to merge.")
	}
	if err := cmp.Or(e.checkMayRunAgent(caller, job.Profile), checkHasWork(job), e.checkWorkIsHere(job)); err != nil {
		return err
	}
	running, err := liveJobs(e.db.Read(ctx))
	if err == nil && writerIn(job.Folder, running) != nil {
		return problem.New(http.StatusConflict, "checkout_dirty",
			"Another job is writing in %s. Merge when it has ended.", job.Folder)
	}
	return err
}

func (e *Engine) merge(ctx context.Context, job *models.Job) (*models.Job, error) {
	tree := worktreeOf(job)
	uncommitted, err := tree.Commit(commitMessage(job))
	if err != nil {
		return nil, worktreeRefusal("The job's work could not be committed", err)
	}
	diff := tree.Diff()
	into, refused := tree.Merge(job.Step.MergesInto)
	if _, worded := errors.AsType[*problem.Error](refused); refused != nil && !worded {
		refused = worktreeRefusal("The job's branch could not be merged", refused)
	}
	if refused == nil && len(diff.Files) > 0 {
		e.recordDiff(job, diff)
	}

	job, err = e.Control(ctx, access.Principal{ID: access.OwnerID}, job.ID, func(tx *models.Tx, job *models.Job) error {
		job.Worktree = tree.Path()
		noteCommit(job, uncommitted)
		if refused != nil {
			return saveWork(tx, job)
		}
		return e.recordChoice(tx, job, models.WorkMerged, "into "+into)
	})
	return job, cmp.Or(refused, err)
}
