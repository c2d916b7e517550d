package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// ListInboxActions lists every action without its secrets, since the console may show the list to a model.
func (h Handlers) ListInboxActions(
	context.Context, inboxadminapi.ListInboxActionsRequestObject,
) (inboxadminapi.ListInboxActionsResponseObject, error) {
	actions, err := h.Catalog.Actions()
	views := gateway.Each(actions, func(a models.InboxAction) api.InboxAction {
		listed := h.actionView(a)
		listed.WebhookURL, listed.WebhookSecret = webhook.MaskURL(a.WebhookURL), ""
		return listed
	})
	return inboxadminapi.ListInboxActions200JSONResponse{Actions: views}, err
}

// GetInboxAction gives one action.
func (h Handlers) GetInboxAction(
	_ context.Context, request inboxadminapi.GetInboxActionRequestObject,
) (inboxadminapi.GetInboxActionResponseObject, error) {
	action, err := h.Catalog.Action(request.Name)
	return inboxadminapi.GetInboxAction200JSONResponse{
		Body:    h.actionView(action),
		Headers: inboxadminapi.GetInboxAction200ResponseHeaders{ETag: catalog.ActionETag(action)},
	}, err
}

// PutInboxAction creates or replaces an action.
func (h Handlers) PutInboxAction(
	ctx context.Context, request inboxadminapi.PutInboxActionRequestObject,
) (inboxadminapi.PutInboxActionResponseObject, error) {
	defer h.Learner.AwaitChange(ctx)
	action := actionFrom(request.Name, *request.Body)
	if err := h.Catalog.CheckAction(ctx, &action); err != nil {
		return nil, err
	}
	err := h.Catalog.SaveAction(ctx, &action, precondition.From(request.Params.IfMatch, request.Params.IfNoneMatch))
	return inboxadminapi.PutInboxAction200JSONResponse{
		Body:    h.actionView(action),
		Headers: inboxadminapi.PutInboxAction200ResponseHeaders{ETag: catalog.ActionETag(action)},
	}, err
}

// DeleteInboxAction deletes an action.
func (h Handlers) DeleteInboxAction(
	ctx context.Context, request inboxadminapi.DeleteInboxActionRequestObject,
) (inboxadminapi.DeleteInboxActionResponseObject, error) {
	defer h.Learner.AwaitChange(ctx)
	return inboxadminapi.DeleteInboxAction204Response{}, h.Catalog.DeleteAction(ctx, request.Name)
}

// ClassifyInboxMessage tries the classifier.
func (h Handlers) ClassifyInboxMessage(
	ctx context.Context, request inboxadminapi.ClassifyInboxMessageRequestObject,
) (inboxadminapi.ClassifyInboxMessageResponseObject, error) {
	decision, err := h.Classifier.Classify(ctx, request.Body.Subject, request.Body.Body)
	if err != nil {
		return nil, err
	}
	return inboxadminapi.ClassifyInboxMessage200JSONResponse{
		Action:     decision.Action.Name,
		Confidence: decision.Confidence,
		Method:     api.InboxMethod(decision.Method),
		Nearest:    decision.Nearest,
	}, nil
}

// GetInboxClassifier says what the classifier has learnt.
func (h Handlers) GetInboxClassifier(
	context.Context, inboxadminapi.GetInboxClassifierRequestObject,
) (inboxadminapi.GetInboxClassifierResponseObject, error) {
	p := h.Learner.Progress()
	return inboxadminapi.GetInboxClassifier200JSONResponse{
		Learning: p.Learning, Examples: p.Examples, Encoder: p.Encoder, ToEncode: p.ToEncode,
	}, nil
}

func actionFrom(name string, given api.InboxActionRequest) models.InboxAction {
	return models.InboxAction{
		Name:           name,
		Description:    given.Description,
		Email:          given.Email,
		AutoReply:      given.AutoReply,
		Repliers:       given.Repliers,
		Parameters:     inbox.JSONText(given.Parameters),
		ResponseSchema: inbox.JSONText(given.ResponseSchema),
		Examples:       given.Examples,
		Handler:        handlerFrom(given.Handler),
		AnswerWithin:   given.AnswerWithin,
		EscalateTo:     given.EscalateTo,
		WebhookURL:     given.WebhookURL,
	}
}

func handlerFrom(given api.InboxHandler) models.InboxHandler {
	return models.InboxHandler{
		Profile: given.Profile, Workflow: given.Workflow, Instructions: given.Instructions,
		AutoApprove: given.Approve == api.InboxHandlerApproveAuto,
		AllowWrites: given.AllowWrites, AcceptRisk: given.AcceptRiskOfLeaks,
	}
}

func (h Handlers) actionView(a models.InboxAction) api.InboxAction {
	return api.InboxAction{
		Name:           a.Name,
		Description:    a.Description,
		Email:          a.Email,
		AutoReply:      a.AutoReply,
		Repliers:       a.Repliers,
		Parameters:     inbox.RawJSON(a.Parameters),
		ResponseSchema: inbox.RawJSON(a.ResponseSchema),
		Examples:       a.Examples,
		Handler:        handlerView(a.Handler),
		AnswerWithin:   a.AnswerWithin,
		EscalateTo:     a.EscalateTo,
		WebhookURL:     a.WebhookURL,
		WebhookSecret:  h.Deliverer.WebhookSecret(a.Name, a.WebhookURL),
		UpdatedAt:      a.UpdatedAt,
	}
}

func handlerView(h models.InboxHandler) api.InboxHandler {
	handler := api.InboxHandler{
		Profile: h.Profile, Workflow: h.Workflow, Instructions: h.Instructions, AllowWrites: h.AllowWrites,
		AcceptRiskOfLeaks: h.AcceptRisk,
	}
	if h.AutoApprove {
		handler.Approve = api.InboxHandlerApproveAuto
	}
	return handler
}
