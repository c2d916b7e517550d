package jobs

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/version"
	"github.com/switchboard/switchboard/models"
)

const protocolVersion = 1

// GetStatus returns the state of the bridge as far as the caller may see it.
func (h Handlers) GetStatus(
	ctx context.Context, _ jobsapi.GetStatusRequestObject,
) (_ jobsapi.GetStatusResponseObject, err error) {
	caller := access.Caller(ctx)
	profiles := h.Profiles.For(caller)
	status := jobsapi.GetStatus200JSONResponse{
		Version: version.String(), ProtocolVersion: protocolVersion,
		Worker:   api.Worker(h.Profiles.Preferred().Config.Worker),
		Access:   view.Access(caller),
		Profiles: profiles.Names(), Readiness: readiness(ctx, profiles), EventConnections: h.Journal.Readers(),
	}
	if caller.IsOwner() {
		status.Configuration = h.configuration()
	}
	if status.EventCursorFloor, status.EventCursor, err = h.Journal.Span(ctx); err != nil {
		return nil, err
	}
	if status.Scheduler, err = view.Scheduler(ctx, h.Engine, profiles); err != nil {
		return nil, err
	}
	counts, err := h.Engine.Store.Count(ctx, caller)
	if err != nil {
		return nil, err
	}
	status.ActiveJobs, status.QueuedJobs, status.PausedJobs = int(counts.Live), int(counts.Queued), int(counts.Paused)
	for _, p := range profiles {
		if _, err := p.Inferrer(); err == nil {
			status.InferenceProfiles = append(status.InferenceProfiles, p.Name)
		}
		if jobs.MayRunAgent(caller, p) {
			status.AgentProfiles = append(status.AgentProfiles, p.Name)
		}
	}
	templates, err := h.Workflows.Templates(ctx)
	status.Templates = gateway.Each(templates, outline)
	return status, err
}

func readiness(ctx context.Context, profiles profile.Set) api.Readiness {
	all := api.Readiness{Profiles: []api.ProfileReadiness{}}
	for _, p := range profiles {
		health := p.Health(ctx)
		one := api.ProfileReadiness{
			Profile: p.Name, Worker: api.Worker(p.Config.Worker), Ready: health.Problem == nil, CLIVersion: health.Version,
		}
		if health.Problem != nil {
			one.Code, one.Message = string(health.Problem.Code), health.Problem.Message
		}
		if quota := p.Quota(); quota != nil {
			one.Quota = renderQuota(*quota)
		}
		one.ModelQuotas = gateway.Each(p.ModelQuotas(), renderQuota)
		all.Profiles = append(all.Profiles, one)
		all.Ready = all.Ready || one.Ready
	}
	return all
}

func renderQuota(quota profile.Quota) api.Quota {
	return api.Quota{
		Limit: quota.Limit, Exhausted: quota.Exhausted, Overage: quota.Overage, ReportedAt: quota.ReportedAt,
		Windows: gateway.Each(quota.Windows, func(w worker.QuotaWindow) api.QuotaWindow {
			return api.QuotaWindow{Name: w.Name, Used: w.Used, ResetsAt: w.ResetsAt}
		}),
	}
}

func outline(template models.Template) api.TemplateOutline {
	return api.TemplateOutline{
		ID: template.ID, Description: template.Description, Inputs: template.Inputs,
		Steps: gateway.Each(template.Steps, func(step models.Step) api.StepOutline {
			return api.StepOutline{ID: step.ID, Profile: step.Profile}
		}),
	}
}

func (h Handlers) configuration() api.Configuration {
	cfg := h.Config
	rendered := api.Configuration{
		DataDir: cfg.DataDir, Concurrency: cfg.Concurrency, QueueLimit: cfg.QueueLimit,
		RequestsPerMinute: cfg.RequestsPerMinute,
		WaitTimeoutMs:     cfg.WaitTimeout.Milliseconds(), Profiles: map[string]api.ProfileConfiguration{},
	}
	for _, p := range h.Profiles {
		c := p.Config
		rendered.Profiles[p.Name] = api.ProfileConfiguration{
			Worker: api.Worker(c.Worker), Command: p.Program(), Model: c.Model, Aliases: c.Aliases, Fallback: c.Fallback,
			Workspace: c.Workspace, Permissions: c.Permissions, AgentAccess: c.AgentAccess,
		}
	}
	return rendered
}
