package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

func worktreeOf(job *models.Job) workspace.Worktree {
	return workspace.Worktree{Folder: job.Folder, Branch: job.Branch}
}

// worktreeRefusal words a failure of git, after a phrase that says what could not be done.
func worktreeRefusal(what string, err error) *problem.Error {
	code := codeWorktree
	if _, inUse := errors.AsType[workspace.BranchInUseError](err); inUse {
		code = codeBranchInUse
	}
	return problem.New(http.StatusConflict, code, "%s: %v.", what, err)
}

// KeepWork leaves an ended job's worktree to the user, so that the job can be deleted without it.
func (e *Engine) KeepWork(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return e.Control(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		if err := cmp.Or(checkHasWork(job), checkRunIsOver(tx, job)); err != nil {
			return err
		}
		if job.WorkIsSettled() {
			return nil
		}
		return e.recordChoice(tx, job, models.WorkKept, "")
	})
}

// DiscardWork deletes an ended job's worktree and branch, or its scratch folder, whatever they hold.
func (e *Engine) DiscardWork(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return e.whileEnded(ctx, caller, id, func(job *models.Job) (*models.Job, error) {
		if err := checkHasWork(job); err != nil {
			return nil, err
		}
		if job.Work == models.WorkDiscarded {
			return job, nil
		}
		if err := e.checkWorkIsHere(job); err != nil {
			return nil, err
		}
		return e.discard(ctx, job)
	})
}

// ReleaseWork is called before a job is deleted. It refuses if that would leave a worktree which holds work and which
// nobody has chosen to keep. It deletes a worktree or a scratch folder that holds nothing.
func (e *Engine) ReleaseWork(ctx context.Context, caller access.Principal, id string) error {
	_, err := e.whileEnded(ctx, caller, id, func(job *models.Job) (*models.Job, error) {
		if !job.Status.Ended() || job.WorkIsSettled() {
			return job, nil
		}
		if job.Scratch {
			_ = os.Remove(job.Folder) // this fails, as it should, unless the folder is empty
		}
		if job.Worktree == "" {
			return job, nil
		}
		holds := "may hold work"
		if e.checkWorkIsHere(job) == nil {
			contents, err := worktreeOf(job).Contents()
			if err == nil && contents.Empty() {
				return e.discard(ctx, job)
			}
			if err == nil {
				holds = "hold " + describe(contents)
			}
		}
		return nil, problem.New(http.StatusConflict, "work_remains",
			"The worktree %s and the branch %s %s. Keep or discard the work of the job %s, then delete it.",
			job.Worktree, job.Branch, holds, job.ID)
	})
	return err
}

// whileEnded does slow work on a job, outside any transaction. If the job has ended, it cannot start again meanwhile.
func (e *Engine) whileEnded(
	ctx context.Context, caller access.Principal, id string, work func(*models.Job) (*models.Job, error),
) (*models.Job, error) {
	var marked string
	defer func() { e.busyWork.Delete(marked) }()
	job, err := e.Control(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		if _, taken := e.busyWork.LoadOrStore(workKey(job), true); taken {
			return errWorkBusy
		}
		marked = workKey(job)
		return checkRunIsOver(tx, job)
	})
	if err != nil {
		return nil, err
	}
	return work(job)
}

// workKey is the same for the jobs that share a worktree, and for an approval that would let more of them start.
func workKey(job *models.Job) string {
	if job.Step.SharesWorktree || job.Execution == models.ExecutionApproval {
		return job.RunID
	}
	return job.ID
}

// checkRunIsOver keeps a person's hands off a worktree that further steps may yet work in.
func checkRunIsOver(tx *models.Tx, job *models.Job) error {
	if !job.Step.SharesWorktree {
		return nil
	}
	var run models.WorkflowRun
	if err := tx.Select("status").Take(&run, "id = ?", job.RunID).Error; err != nil || run.Status.Ended() {
		return err
	}
	return problem.New(http.StatusConflict, "not_ended",
		"The worktree is the whole run's, which is %s. Cancel the run, or wait until it has ended.", run.Status)
}

var errWorkBusy = problem.New(http.StatusConflict, "work_busy",
	"The job's work is being merged or discarded. Try again in a moment.")

func checkHasWork(job *models.Job) error {
	if job.Branch == "" && !job.Scratch {
		return problem.New(http.StatusConflict, "no_own_work",
			"The job has no worktree or scratch folder. Whatever it changed is in the folder that it was given.")
	}
	if !job.Status.Ended() {
		return problem.New(http.StatusConflict, "not_ended", "The job is %s. Cancel it, or wait until it has ended.",
			job.Status)
	}
	return nil
}

func (e *Engine) checkWorkIsHere(job *models.Job) error {
	if job.Node != e.node.name && job.AttemptID != "" {
		return problem.New(http.StatusConflict, "other_node", "The job's work is on the node %s. Ask that node.", job.Node)
	}
	return nil
}

func (e *Engine) discard(ctx context.Context, job *models.Job) (*models.Job, error) {
	var err error
	if job.Scratch {
		err = os.RemoveAll(job.Folder)
	} else {
		err = worktreeOf(job).Discard()
	}
	if err != nil {
		return nil, worktreeRefusal("The job's work could not be discarded", err)
	}
	owner := access.Principal{ID: access.OwnerID}
	return e.Control(context.WithoutCancel(ctx), owner, job.ID, func(tx *models.Tx, job *models.Job) error {
		job.Worktree, job.Uncommitted = "", nil
		if job.Work == models.WorkMerged { // only what the branch could not take has gone
			return saveWork(tx, job)
		}
		return e.recordChoice(tx, job, models.WorkDiscarded, "")
	})
}

func (e *Engine) recordChoice(tx *models.Tx, job *models.Job, choice models.WorkChoice, text string) error {
	job.Work = choice
	entry := journal.Entry{
		Type: journal.JobWork, Source: journal.SourceClient, Detail: journal.Detail{Status: string(choice), Text: text},
	}
	if _, err := e.journal.Record(tx, job, entry); err != nil {
		return err
	}
	return saveWork(tx, job)
}

// inheritWork gives a new job the state of the worktree that it shares with earlier steps, if it does.
func inheritWork(tx *models.Tx, job *models.Job) error {
	if !job.Step.SharesWorktree {
		return nil
	}
	var earlier models.Job
	err := sharingWorktree(tx, job).Select("work", "worktree", "uncommitted").Limit(1).Find(&earlier).Error
	job.Work, job.Worktree, job.Uncommitted = earlier.Work, earlier.Worktree, earlier.Uncommitted
	return err
}

func sharingWorktree(tx *models.Tx, job *models.Job) *gorm.DB {
	return tx.Model(&models.Job{}).Where("run_id <> '' AND run_id = ? AND branch = ?", job.RunID, job.Branch)
}

// saveWork stores the state of a worktree in every job that has it, and leaves the times of their ends as they are.
func saveWork(tx *models.Tx, job *models.Job) error {
	having := tx.Model(&models.Job{}).Where("id = ?", job.ID)
	if job.Step.SharesWorktree {
		having = sharingWorktree(tx, job)
	}
	work := models.Job{Work: job.Work, Worktree: job.Worktree, Uncommitted: job.Uncommitted}
	return having.Select("work", "worktree", "uncommitted").UpdateColumns(&work).Error
}

func describe(contents workspace.Contents) string {
	var parts []string
	if contents.Commits > 0 {
		parts = append(parts, fmt.Sprintf("%d unmerged commit(s)", contents.Commits))
	}
	if len(contents.Uncommitted) > 0 {
		parts = append(parts, "uncommitted work ("+workspace.SomeOf(contents.Uncommitted)+")")
	}
	return strings.Join(parts, " and ")
}
