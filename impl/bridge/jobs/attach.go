package jobs

import (
	"context"
	"net/http"
	"os"

	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// SessionCommand opens a job's session in a terminal.
type SessionCommand struct {
	Command []string
	Folder  string
	Env     map[string]string
}

// Attach returns the command with which a person takes over a job's session. The job must not be about to use it.
func (e *Engine) Attach(ctx context.Context, caller access.Principal, id string) (open SessionCommand, err error) {
	_, err = e.whileEnded(ctx, caller, id, func(job *models.Job) (*models.Job, error) {
		p := e.profiles.Named(job.Profile)
		switch {
		case job.Execution != models.ExecutionAgent || job.SessionID == "":
			return nil, problem.New(http.StatusConflict, "session_not_found", "The job has no agent's session.")
		case !job.Status.Ended() && (job.Status != models.JobPaused || job.Hold != ""):
			return nil, problem.New(http.StatusConflict, "not_ended", "The job is %s. Pause it first.", job.Status)
		case p == nil:
			return nil, noSuchProfile(job.Profile)
		case sessionOn(job, p) == "":
			return nil, problem.New(http.StatusConflict, "session_not_found", "The job has no session on %s yet.", p.Name)
		}
		if err := e.checkWorkIsHere(job); err != nil {
			return nil, err
		}
		command, err := p.ResumeCommand(job.SessionID, job.NativeModel)
		if err != nil {
			return nil, err
		}
		open = SessionCommand{Command: command, Env: p.Config.Env}
		open.Folder, err = e.reopenFolder(ctx, caller, job)
		return job, err
	})
	return open, err
}

// reopenFolder returns the folder to which the job's session is tied, and makes it again if it was the job's own.
func (e *Engine) reopenFolder(ctx context.Context, caller access.Principal, job *models.Job) (string, error) {
	if job.Branch == "" && !job.Scratch {
		return job.Folder, nil
	}
	tree := worktreeOf(job)
	_, err := e.Control(ctx, caller, job.ID, func(tx *models.Tx, job *models.Job) error {
		job.Work = "" // there may be new work to decide on
		if !job.Scratch {
			job.Worktree = tree.Path()
		}
		return saveWork(tx, job)
	})
	if err != nil {
		return "", err
	}
	if job.Scratch {
		return job.Folder, os.MkdirAll(job.Folder, 0o700)
	}
	dir, err := tree.Open(e.preparation(ctx, e.profiles.Named(job.Profile), func(worker.Activity) {}))
	if err != nil {
		return "", worktreeRefusal("The job's worktree could not be opened", err)
	}
	return dir, nil
}
