package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/models"
)

// Diff returns what a job has changed. A worktree's is read from git for as long as it has anything to show. Otherwise
// it is put together from the comparisons that the audit holds, and the attempt under way.
func (e *Engine) Diff(ctx context.Context, job *models.Job) (workspace.Diff, error) {
	if job.Branch != "" && job.Node == e.node.name {
		if diff := worktreeOf(job).Diff(); len(diff.Files) > 0 {
			return diff, nil
		}
	}
	stored, err := e.journal.Outputs(ctx, job.ID, journal.JobChanges)
	if err != nil {
		return workspace.Diff{}, err
	}
	if job.Branch != "" && len(stored) > 0 { // each comparison of a worktree covers the earlier ones
		stored = stored[len(stored)-1:]
	}
	var whole workspace.Diff
	for _, output := range stored {
		part := workspace.Diff{Unknown: "Retention has removed the record of the changes."}
		if output != nil {
			part = workspace.Diff{}
			if err := json.Unmarshal(output, &part); err != nil {
				return whole, err
			}
		}
		whole = joinDiffs(whole, part)
	}
	if a := e.attempts.get(job.ID); a != nil {
		if snapshot := a.snapshot.Load(); snapshot != nil {
			whole = joinDiffs(whole, inAttempt(snapshot.Diff(), a.job.AttemptID))
		}
	}
	return whole, nil
}

func joinDiffs(a, b workspace.Diff) workspace.Diff {
	return workspace.Diff{Files: append(a.Files, b.Files...), More: a.More + b.More, Unknown: cmp.Or(b.Unknown, a.Unknown)}
}

func inAttempt(diff workspace.Diff, attemptID string) workspace.Diff {
	for i := range diff.Files {
		diff.Files[i].AttemptID = attemptID
	}
	return diff
}

// snapshotsFolder holds a snapshot for each attempt under way, under the attempt's id.
func (e *Engine) snapshotsFolder() string { return filepath.Join(e.cfg.DataDir, "snapshots") }

// watchFolder takes a snapshot of the job's folder, and returns the function that records what has changed since.
func (a *attempt) watchFolder(folder string) (record func()) {
	e := a.engine
	snapshot := workspace.TakeSnapshot(filepath.Join(e.snapshotsFolder(), a.job.AttemptID), folder, e.cfg.DataDir)
	a.snapshot.Store(snapshot)
	return func() {
		diff := inAttempt(snapshot.Diff(), a.job.AttemptID)
		a.snapshot.Store(nil)
		if e.recordDiff(a.job, diff) {
			snapshot.Remove()
		}
	}
}

// recordWorktreeDiff keeps the job's diff readable once its branch has been merged or discarded.
func (a *attempt) recordWorktreeDiff(tree workspace.Worktree) {
	a.engine.recordDiff(a.job, tree.Diff())
}

// recordDiff adds a comparison to the audit, and reports whether it is safe there. A failure does not fail the job,
// whose work is done.
func (e *Engine) recordDiff(job *models.Job, diff workspace.Diff) bool {
	if len(diff.Files) == 0 && diff.Unknown == "" && job.Branch == "" {
		return true
	}
	output, err := json.Marshal(diff)
	if err == nil {
		err = e.db.Write(context.Background(), func(tx *models.Tx) error {
			_, err := e.journal.Record(tx, job,
				journal.Entry{Type: journal.JobChanges, Source: journal.SourceBridge, Output: output})
			return err
		})
	}
	if err != nil {
		e.log.Error("a job's changes could not be stored", "job", job.ID, "cause", err)
	}
	return err == nil
}

// recordLeftSnapshots finishes the comparisons that a crash cut short.
func (e *Engine) recordLeftSnapshots(left []fs.DirEntry) {
	for _, entry := range left {
		store := filepath.Join(e.snapshotsFolder(), entry.Name())
		var job models.Job
		err := e.db.Read(e.alive).Take(&job, "id = (SELECT job_id FROM attempts WHERE id = ?)", entry.Name()).Error
		if models.NotFound(err) {
			_ = os.RemoveAll(store)
		}
		if err != nil {
			continue
		}
		job.AttemptID = entry.Name()
		snapshot := workspace.ReopenSnapshot(store, job.Folder, e.cfg.DataDir)
		if e.recordDiff(&job, inAttempt(snapshot.Diff(), job.AttemptID)) {
			snapshot.Remove()
		}
	}
}
