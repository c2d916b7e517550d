package server

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// inboxBridge is the bridge as the inbox sees it.
type inboxBridge struct{ *bridge }

// principal may use every profile, since only the owner chooses which; but it is not the owner.
func (b inboxBridge) principal() access.Principal {
	return access.Principal{ID: access.InboxID, Profiles: b.profiles.Names()}
}

func (b inboxBridge) inference(profile string, request turn.Request) jobs.Spec {
	return jobs.Spec{
		Principal: b.principal(), Origin: models.OriginInbox, Profile: profile, Execution: models.ExecutionInference,
		Request: request,
	}
}

func (b inboxBridge) Ask(
	ctx context.Context, profile string, request turn.Request, started func(jobID string) error,
) (string, error) {
	ticket, err := b.engine.Submit(ctx, b.inference(profile, request), idempotency.Key{})
	if err != nil {
		return "", err
	}
	defer ticket.Close()
	if err := started(ticket.Job.ID); err != nil {
		return "", err
	}
	answer, err := ticket.Wait(ctx)
	return answer.Text, err
}

func (b inboxBridge) Prepare(
	ctx context.Context, handler models.InboxHandler, request turn.Request, inputs map[string]string,
) (inbox.Starter, error) {
	if handler.Workflow != "" {
		return b.prepareRun(ctx, handler, inputs)
	}
	spec := b.inference(handler.Profile, request)
	spec.Background = true
	prepared, err := b.engine.Prepare(spec)
	if err != nil {
		return nil, err
	}
	return func(tx *models.Tx) (inbox.Work, error) {
		if err := b.engine.CheckRoom(tx, access.InboxID); err != nil {
			return inbox.Work{}, err
		}
		job, err := b.engine.Enqueue(tx, prepared)
		if err != nil {
			return inbox.Work{}, err
		}
		return inbox.Work{JobID: job.ID}, nil
	}, nil
}

func (b inboxBridge) prepareRun(
	ctx context.Context, handler models.InboxHandler, offered map[string]string,
) (inbox.Starter, error) {
	template, err := b.templateOf(ctx, handler)
	if err != nil {
		return nil, err
	}
	inputs := map[string]string{}
	for _, name := range template.Inputs {
		inputs[name] = offered[name]
	}
	prepared, err := b.workflows.Prepare(ctx, workflows.Spec{
		Principal: b.principal(), Origin: models.OriginInbox, TemplateID: template.ID, Inputs: inputs,
		ReadOnly: !handler.AllowWrites,
	})
	if err != nil {
		return nil, err
	}
	return func(tx *models.Tx) (inbox.Work, error) {
		id, err := b.workflows.Start(tx, prepared)
		return inbox.Work{RunID: id}, err
	}, nil
}

func (b inboxBridge) templateOf(ctx context.Context, handler models.InboxHandler) (models.Template, error) {
	templates, err := b.workflows.Templates(ctx)
	if err != nil {
		return models.Template{}, err
	}
	i := slices.IndexFunc(templates, func(t models.Template) bool { return t.ID == handler.Workflow })
	if i < 0 {
		return models.Template{}, problem.Invalid("handler.workflow: there is no template named %q.", handler.Workflow)
	}
	return templates[i], nil
}

func (b inboxBridge) Cancel(ctx context.Context, work inbox.Work) (err error) {
	if work.RunID != "" {
		_, err = b.workflows.Cancel(ctx, b.principal(), work.RunID)
	} else {
		_, err = b.engine.Control(ctx, b.principal(), work.JobID, b.engine.Cancel)
	}
	if err != nil && problem.From(err).Status == http.StatusNotFound {
		return nil
	}
	return err
}

func (b inboxBridge) ReleaseWork(ctx context.Context, runID string) error {
	return b.workflows.ReleaseWork(ctx, b.principal(), runID)
}

func (b inboxBridge) Inspect(ctx context.Context, handler models.InboxHandler) ([]string, error) {
	if handler.Workflow == "" {
		if b.profiles.Named(handler.Profile) == nil {
			return nil, problem.Invalid("handler.profile: there is none named %q.", handler.Profile)
		}
		return nil, nil
	}
	template, err := b.templateOf(ctx, handler)
	if err != nil {
		return nil, err
	}
	for _, step := range template.Steps {
		p := b.profiles.Named(step.Profile)
		if p == nil || p.Config.AgentAccess != config.AgentAccessPrincipals {
			return nil, problem.Invalid("handler.workflow: a handler never runs as the owner, so the profile %s "+
				"needs a workspace and agent_access: principals.", step.Profile)
		}
		if step.Execution() == models.ExecutionAgent {
			if err := p.CheckTerms(!handler.AllowWrites); err != nil {
				return nil, err
			}
		}
	}
	if !handler.AllowWrites {
		err = workflows.CheckReadOnly(template)
	}
	return template.Inputs, err
}

func (b inboxBridge) Personal(name string) bool {
	p := b.profiles.Named(name)
	return p == nil || !p.Anonymous()
}

// reportDrafts tells the inbox of the end of each job and run that it started.
func (b *bridge) reportDrafts(to *drafts.Drafter) {
	b.engine.OnChange(func(tx *models.Tx, change jobs.Change) error {
		job := change.Job
		if job.Origin != models.OriginInbox || !job.Status.Ended() {
			return nil
		}
		return reportDraft(tx, to, inbox.Work{JobID: job.ID}, job)
	})
	b.workflows.OnChange(func(tx *models.Tx, run *workflows.Run) error {
		if run.Origin != models.OriginInbox || !run.Status.Ended() {
			return nil
		}
		if run.Status != models.JobSucceeded {
			return to.WorkEnded(tx, inbox.Work{RunID: run.ID}, "", runFailure(run))
		}
		return reportDraft(tx, to, inbox.Work{RunID: run.ID}, run.Job(workflows.ResultStep(run.Template)))
	})
}

func reportDraft(tx *models.Tx, to *drafts.Drafter, work inbox.Work, job *models.Job) error {
	if job.Status != models.JobSucceeded {
		return to.WorkEnded(tx, work, "", cmp.Or(job.Error, "The job was "+string(job.Status)+"."))
	}
	answer, err := jobs.AnswerOf(job)
	if err != nil {
		return err
	}
	return to.WorkEnded(tx, work, answer.Text, "")
}

func runFailure(run *workflows.Run) string {
	why := run.Error
	for _, job := range run.Jobs {
		why = cmp.Or(why, job.Error)
	}
	return cmp.Or(why, "The workflow run was "+string(run.Status)+".")
}
