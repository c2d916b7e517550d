package jobs

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/models"
)

// promptPreview is how many characters of its last user message an inference job shows.
const promptPreview = 1000

// Enqueue adds the job in the caller's transaction. With a slot free, that transaction also claims it.
func (e *Engine) Enqueue(tx *models.Tx, p *Prepared) (*models.Job, error) {
	spec := p.spec
	job := &models.Job{
		Principal: spec.Principal.ID, Origin: cmp.Or(spec.Origin, models.OriginAPI),
		Profile: spec.Profile, Model: cmp.Or(spec.Model, p.profile.Model()), NativeModel: spec.NativeModel,
		Execution: spec.Execution, Background: spec.Background, RunID: spec.RunID, StepID: spec.StepID,
		Route: e.routeFor(p.profile, spec), BudgetToken: spec.BudgetToken,
	}
	job.ID, job.CreatedAt = models.NewID()
	if spec.Execution == models.ExecutionInference {
		return job, e.enqueueInference(tx, job, p)
	}

	job.Prompt, job.ReadOnly, job.Asks, job.Allow = spec.Prompt, spec.ReadOnly, spec.Asks, spec.Allow
	job.Step, job.Node = spec.Step, spec.Node
	if len(job.Route) > 0 && p.profile.ReadOnly() { // it stays so on any fallback
		job.ReadOnly = true
	}
	for _, file := range spec.Files {
		job.Given = append(job.Given, file.Name)
	}
	e.place(job, p)
	if err := inheritWork(tx, job); err != nil {
		return nil, err
	}
	if err := e.move(tx, job, TriggerSubmit); err != nil {
		return nil, err
	}
	for _, file := range spec.Files {
		file.JobID = job.ID
		if err := tx.Create(&file).Error; err != nil {
			return nil, err
		}
	}
	for name, value := range spec.Variables {
		if err := tx.Create(&models.JobVariable{JobID: job.ID, Name: name, Value: []byte(value)}).Error; err != nil {
			return nil, err
		}
	}
	return job, tx.Create(newMessage(job, turn.RoleUser, spec.Prompt)).Error
}

// place says where a job works, and what it must have to itself meanwhile.
func (e *Engine) place(job *models.Job, p *Prepared) {
	spec := p.spec
	job.Folder = spec.Folder
	switch {
	case !spec.Execution.WorksInFolder():
	case spec.Execution == models.ExecutionMerge:
		job.Branch, job.WritesIn = spec.Branch, job.Folder
	case spec.Step.SharesWorktree:
		// The worktree's own path would also keep out the jobs that write in the user's checkout, which lies above it.
		// So the steps take turns on a path that lies in no folder.
		job.Branch, job.WritesIn = spec.Branch, filepath.Join("/dev/null", spec.Branch)
	case spec.Folder == "":
		job.Scratch, job.Folder = true, scratchFolder(e.cfg.DataDir, job.ID)
	case spec.Worktree:
		job.Branch = workspace.BranchFor(cmp.Or(spec.StepID, spec.Prompt), job.ID) // a step's prompt may quote a stranger
	case spec.Execution == models.ExecutionCommand,
		!spec.ReadOnly && !p.profile.ReadOnly():
		job.WritesIn = job.Folder
	}
}

func scratchFolder(dataDir, jobID string) string { return filepath.Join(dataDir, "scratch", jobID) }

func (e *Engine) enqueueInference(tx *models.Tx, job *models.Job, p *Prepared) error {
	messages := p.spec.Request.Messages
	job.Request = p.request.Hash
	for _, message := range slices.Backward(messages) {
		if message.Role == turn.RoleUser {
			job.Prompt = truncate(message.Text(), promptPreview)
			break
		}
	}
	fresh, err := p.request.Save(tx)
	if err != nil {
		return err
	}
	if err := e.move(tx, job, TriggerSubmit); err != nil {
		return err
	}
	return auditHistory(e.journal, tx, job, messages, fresh)
}
