package jobs

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/history"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// promptPreview is how many characters of its last user message an inference job shows.
const promptPreview = 1000

// Spec is a job that someone wants.
type Spec struct {
	Principal access.Principal
	Profile   string
	// Model is the name by which the caller asked for the profile, if it used another.
	Model      string
	Execution  models.Execution
	Background bool
	// Streaming says that the caller reads the answer as it is written, so a bad one cannot be repaired.
	Streaming bool

	// Request is for inference.
	Request turn.Request

	// The rest is for agent and channel jobs.
	Prompt   string
	Folder   string
	Worktree bool
	ReadOnly bool
	RunID    string
	StepID   string

	// Check may refuse a job that is new, and is not asked about one that a key has made before.
	Check func(*models.Tx) error
}

// Prepared is a Spec that has passed every check that needs no database.
type Prepared struct {
	spec    Spec
	profile *profile.Profile
	request *history.Request
}

// Prepare checks that the principal may run the job. For inference it also hashes the request,
// so call it outside a transaction unless the request is small.
func (e *Engine) Prepare(spec Spec) (_ *Prepared, err error) {
	p := &Prepared{spec: spec, profile: e.profiles.Named(spec.Profile)}
	if p.profile == nil {
		return nil, problem.New(http.StatusNotFound, "model_not_found", "There is no profile %.100q.", spec.Profile)
	}
	if !spec.Principal.MayUse(spec.Profile) {
		return nil, problem.New(http.StatusForbidden, "profile_forbidden", "This token may not use the profile %s.",
			spec.Profile)
	}
	if spec.Execution == models.ExecutionInference {
		p.request, err = history.Encode(spec.Principal.ID, spec.Request)
		return p, err
	}
	if err := mayRunAgents(spec.Principal.ID, p.profile); err != nil {
		return nil, err
	}
	if p.spec.Folder, err = workspace.Resolve(p.profile.Config.Workspace, spec.Folder); err != nil {
		return nil, err
	}
	if spec.Worktree {
		return p, workspace.CheckRepository(p.spec.Folder)
	}
	return p, nil
}

func mayRunAgents(principal string, p *profile.Profile) error {
	if principal == access.OwnerID || p.Config.AgentAccess == config.AgentAccessPrincipals {
		return nil
	}
	return problem.New(http.StatusForbidden, "profile_forbidden",
		"An agent is as good as a shell, so only the owner may run one on the profile %s. "+
			"The owner can change that with agent_access: principals.", p.Name)
}

// Enqueue adds the job in the caller's transaction. With a slot free, that transaction also claims it.
func (e *Engine) Enqueue(tx *models.Tx, p *Prepared) (*models.Job, error) {
	spec := p.spec
	job := &models.Job{
		Principal: spec.Principal.ID, Profile: spec.Profile, Model: cmp.Or(spec.Model, p.profile.Model()),
		Execution: spec.Execution, Background: spec.Background, RunID: spec.RunID, StepID: spec.StepID,
	}
	job.ID, job.CreatedAt = models.NewID()
	if spec.Execution == models.ExecutionInference {
		return job, e.enqueueInference(tx, job, p)
	}

	job.Prompt, job.Folder = spec.Prompt, spec.Folder
	job.ReadOnly = spec.ReadOnly
	switch {
	case spec.Execution == models.ExecutionChannel:
	case spec.Folder == "":
		job.Folder = e.scratchFolder(job.ID)
	case spec.Worktree:
		job.Branch = "switchboard/" + job.ID
	case !spec.ReadOnly && p.profile.Config.Permissions != config.PermissionsReadOnly:
		job.WritesIn = job.Folder
	}
	if err := e.move(tx, job, TriggerSubmit); err != nil {
		return nil, err
	}
	return job, addMessage(tx, job, turn.RoleUser, spec.Prompt, false)
}

func (e *Engine) scratchFolder(jobID string) string {
	return filepath.Join(e.cfg.DataDir, "scratch", jobID)
}

// inScratch reports whether the job's folder is a scratch folder, of this node or another.
func inScratch(job *models.Job) bool { return filepath.Base(job.Folder) == job.ID }

func (e *Engine) enqueueInference(tx *models.Tx, job *models.Job, p *Prepared) error {
	messages := p.spec.Request.Messages
	job.Request = p.request.Hash
	for _, message := range slices.Backward(messages) {
		if message.Role == turn.RoleUser {
			job.Prompt = cut(message.Text(), promptPreview)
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
	return e.auditHistory(tx, job, messages, fresh)
}

// cut keeps the first characters of a text.
func cut(text string, characters int) string {
	for offset := range text {
		if characters--; characters < 0 {
			return text[:offset]
		}
	}
	return text
}

// Submit adds a job, or finds the one that the key has made. It returns once the job is on disk.
// The caller must close the ticket.
func (e *Engine) Submit(ctx context.Context, spec Spec, key idempotency.Key) (*Ticket, error) {
	prepared, err := e.Prepare(spec)
	if err != nil {
		return nil, err
	}
	ticket := &Ticket{engine: e}
	err = e.db.Write(ctx, func(tx *models.Tx) error {
		id, repeated, err := key.Once(tx, func() (_ string, err error) {
			if err := e.admit(tx, prepared); err != nil {
				return "", err
			}
			if ticket.Job, err = e.Enqueue(tx, prepared); err != nil {
				return "", err
			}
			return ticket.Job.ID, nil
		})
		if err == nil && repeated {
			ticket.Job, err = e.rejoin(tx, id, prepared)
		}
		if !spec.Background {
			tx.AfterCommit(func() { ticket.attach(&spec) })
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return ticket, nil
}

func (e *Engine) admit(tx *models.Tx, p *Prepared) error {
	if check := p.spec.Check; check != nil {
		if err := check(tx); err != nil {
			return err
		}
	}
	if !p.spec.Background {
		if err := e.admitCall(tx, p.profile); err != nil {
			return err
		}
	}
	return e.CheckRoom(tx, p.spec.Principal.ID)
}

// CheckRoom refuses a principal whose queue is full. Each has its own, so that one's backlog locks nobody else out.
func (e *Engine) CheckRoom(tx *models.Tx, principal string) error {
	var queued int64
	if err := tx.Model(&models.Job{}).Where(isQueued+" AND principal = ?", principal).Count(&queued).Error; err != nil {
		return err
	}
	if queued >= int64(e.cfg.QueueLimit) {
		return problem.TooMany(5*time.Second, "queue_full",
			"The limit is %d queued jobs for each caller. Wait for some to start, or cancel them.", e.cfg.QueueLimit)
	}
	return nil
}

// rejoin finds the job that a key made. A waiting call's job that met a quota limit
// goes on only now, when somebody is there again to read the answer.
func (e *Engine) rejoin(tx *models.Tx, id string, p *Prepared) (*models.Job, error) {
	job, err := load(tx.DB, id)
	if err != nil || job.Background || job.Hold != models.HoldQuota {
		return job, err
	}
	if err := e.admitCall(tx, p.profile); err != nil {
		refusal := *problem.From(err)
		refusal.JobID = id
		return nil, &refusal
	}
	return job, e.move(tx, job, TriggerResume)
}
