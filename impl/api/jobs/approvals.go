package jobs

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// ListApprovals returns a page of what agents have asked.
func (h Handlers) ListApprovals(
	ctx context.Context, request jobsapi.ListApprovalsRequestObject,
) (jobsapi.ListApprovalsResponseObject, error) {
	p := request.Params
	found, more, err := h.Engine.Approvals.List(ctx, access.Caller(ctx), jobs.ApprovalFilter{
		Status: models.ApprovalStatus(gateway.Or(p.Status, "")), JobID: gateway.Or(p.JobID, ""),
		After: gateway.Or(p.After, ""), Limit: gateway.Or(p.Limit, models.DefaultPageSize),
	})
	page := jobsapi.ListApprovals200JSONResponse{Approvals: gateway.Each(found, renderApproval)}
	if more {
		page.NextCursor = found[len(found)-1].ID
	}
	return page, err
}

// ApproveApproval allows a request, or answers a question.
func (h Handlers) ApproveApproval(
	ctx context.Context, request jobsapi.ApproveApprovalRequestObject,
) (jobsapi.ApproveApprovalResponseObject, error) {
	body := gateway.Or(request.Body, api.ApproveRequest{})
	approval, err := h.decide(ctx, request.ID, jobs.Verdict{Allow: true, ForJob: body.ForJob, Text: body.Answer})
	return jobsapi.ApproveApproval200JSONResponse(approval), err
}

// DenyApproval refuses a request.
func (h Handlers) DenyApproval(
	ctx context.Context, request jobsapi.DenyApprovalRequestObject,
) (jobsapi.DenyApprovalResponseObject, error) {
	approval, err := h.decide(ctx, request.ID, jobs.Verdict{Text: gateway.Or(request.Body, api.DenyRequest{}).Reason})
	return jobsapi.DenyApproval200JSONResponse(approval), err
}

func (h Handlers) decide(ctx context.Context, id string, verdict jobs.Verdict) (api.Approval, error) {
	if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
		return api.Approval{}, err
	}
	approval, err := h.Engine.Approvals.Decide(ctx, access.Caller(ctx), id, verdict)
	return renderApproval(approval), err
}

func renderApproval(a models.Approval) api.Approval {
	return api.Approval{
		ID: a.ID, JobID: a.JobID, Principal: a.Principal, Profile: a.Profile, Kind: api.ApprovalKind(a.Kind),
		Status: api.ApprovalStatus(a.Status), Tool: a.Tool, Summary: a.Summary, Detail: a.Detail, Options: a.Options,
		Covers: a.Covers, ForJob: a.ForJob, Answer: a.Answer, DecidedBy: a.DecidedBy,
		ExpiresAt: a.ExpiresAt, CreatedAt: a.CreatedAt,
	}
}
