package workflows

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/workflowsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/models"
)

// ListTemplates returns every template.
func (h Handlers) ListTemplates(
	ctx context.Context, _ workflowsapi.ListTemplatesRequestObject,
) (workflowsapi.ListTemplatesResponseObject, error) {
	templates, err := h.Workflows.Templates(ctx)
	return workflowsapi.ListTemplates200JSONResponse{Templates: gateway.Each(templates, renderTemplate)}, err
}

// PutTemplate creates or replaces a template.
func (h Handlers) PutTemplate(
	ctx context.Context, request workflowsapi.PutTemplateRequestObject,
) (workflowsapi.PutTemplateResponseObject, error) {
	body := request.Body
	if body.ID != request.TemplateID {
		return nil, workflows.InvalidTemplate("The template's id must be the one in the path.")
	}
	template := models.Template{
		ID: body.ID, Description: body.Description, Inputs: append([]string{}, body.Inputs...),
		Worktree: body.Worktree, Steps: gateway.Each(body.Steps, readStep),
	}
	if err := h.refuseAgentsIfUnconfined(ctx, template); err != nil {
		return nil, err
	}
	err := h.Workflows.PutTemplate(ctx, template, precondition.From(request.Params.IfMatch, request.Params.IfNoneMatch))
	return workflowsapi.PutTemplate200JSONResponse{
		Body:    renderTemplate(template),
		Headers: workflowsapi.PutTemplate200ResponseHeaders{ETag: precondition.ETag(template)},
	}, err
}

// GetTemplate returns a template with its version.
func (h Handlers) GetTemplate(
	ctx context.Context, request workflowsapi.GetTemplateRequestObject,
) (workflowsapi.GetTemplateResponseObject, error) {
	template, err := h.Workflows.Template(ctx, request.TemplateID)
	return workflowsapi.GetTemplate200JSONResponse{
		Body:    renderTemplate(template),
		Headers: workflowsapi.GetTemplate200ResponseHeaders{ETag: precondition.ETag(template)},
	}, err
}

// DeleteTemplate deletes a template.
func (h Handlers) DeleteTemplate(
	ctx context.Context, request workflowsapi.DeleteTemplateRequestObject,
) (workflowsapi.DeleteTemplateResponseObject, error) {
	return workflowsapi.DeleteTemplate200JSONResponse{Deleted: true}, h.Workflows.DeleteTemplate(ctx, request.TemplateID)
}

// ListTemplateStarters returns templates to start from.
func (h Handlers) ListTemplateStarters(
	context.Context, workflowsapi.ListTemplateStartersRequestObject,
) (workflowsapi.ListTemplateStartersResponseObject, error) {
	return workflowsapi.ListTemplateStarters200JSONResponse{Templates: gateway.Each(h.Workflows.Starters(), renderTemplate)}, nil
}

// refuseAgentsIfUnconfined keeps an agent from getting a command or a merge by way of a workflow.
func (h Handlers) refuseAgentsIfUnconfined(ctx context.Context, template models.Template) error {
	if workflows.UnconfinedStep(template) == "" {
		return nil
	}
	return gateway.RefuseAgents(ctx, h.Supervisor)
}

func readStep(s api.TemplateStep) models.Step {
	step := models.Step{
		ID: s.ID, Prompt: s.Prompt, Run: s.Run, Approval: s.Approval, Merge: s.Merge, Timeout: s.Timeout,
		Profile: s.Profile, Needs: s.Needs, Folder: s.Folder, Worktree: s.Worktree, ReadOnly: s.ReadOnly,
		Fallback: s.Fallback,
	}
	if check := s.Check; check.Run != "" {
		step.Check = &models.Check{Run: check.Run, Retries: gateway.Or(check.Retries, workflows.DefaultRetries), Timeout: check.Timeout}
	}
	return step
}

func renderTemplate(template models.Template) api.Template {
	return api.Template{
		ID: template.ID, Description: template.Description, Inputs: template.Inputs, Worktree: template.Worktree,
		Steps: gateway.Each(template.Steps, renderStep),
	}
}

func renderStep(s models.Step) api.TemplateStep {
	step := api.TemplateStep{
		ID: s.ID, Prompt: s.Prompt, Run: s.Run, Approval: s.Approval, Merge: s.Merge, Timeout: s.Timeout,
		Profile: s.Profile, Needs: s.Needs, Folder: s.Folder, Worktree: s.Worktree, ReadOnly: s.ReadOnly,
		Fallback: s.Fallback,
	}
	if check := s.Check; check != nil {
		step.Check = api.StepCheck{Run: check.Run, Retries: &check.Retries, Timeout: check.Timeout}
	}
	return step
}
