package responses

import (
	"cmp"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// Response is a job seen as a response.
type Response struct {
	Job      *models.Job
	Request  turn.Request
	Stored   models.StoredResponse
	IsStored bool
}

// New is the response to a request that has just been submitted.
func New(job *models.Job, body *api.ResponseRequest, request turn.Request) *Response {
	request.Messages = nil // a response does not show them, and they may be large
	return &Response{Job: job, Request: request, IsStored: stores(body), Stored: rowOf(body)}
}

// rowOf is what a response shows of its request and its job does not keep. It has no JobID.
func rowOf(body *api.ResponseRequest) models.StoredResponse {
	return models.StoredResponse{PreviousID: body.PreviousResponseID, HasInstructions: body.Instructions != "", Metadata: body.Metadata}
}

// Whole renders the response with its answer.
func (r *Response) Whole(answer turn.Answer) api.ModelResponse {
	w := r.Writer(func(api.ResponseEvent) {})
	for _, event := range answer.Events() {
		w.Add(event)
	}
	return w.finish(answer)
}

// Current renders the response from its job alone.
func (r *Response) Current() (api.ModelResponse, error) {
	if r.Job.Status == models.JobSucceeded {
		answer, err := jobs.AnswerOf(r.Job)
		return r.Whole(answer), err
	}
	response := r.render(statusOf(r.Job.Status))
	if response.Status == api.ModelResponseStatusFailed {
		response.Error = &api.ResponseFailure{Code: r.Job.ErrorCode, Message: r.Job.Error}
	}
	return response, nil
}

func statusOf(status models.JobStatus) api.ModelResponseStatus {
	switch status {
	case models.JobQueued, models.JobPaused:
		return api.ModelResponseStatusQueued
	case models.JobRunning, models.JobPauseRequested:
		return api.ModelResponseStatusInProgress
	case models.JobCancelRequested, models.JobCanceled:
		return api.ModelResponseStatusCancelled
	case models.JobSucceeded:
		return api.ModelResponseStatusCompleted
	default:
		return api.ModelResponseStatusFailed
	}
}

func (r *Response) instructions() string {
	if r.Stored.HasInstructions && len(r.Request.System) > 0 { // alone, they became the user's turn
		return r.Request.System[0]
	}
	return ""
}

// render gives the response with no output.
func (r *Response) render(status api.ModelResponseStatus) api.ModelResponse {
	request, format := r.Request, r.Request.Format
	response := api.ModelResponse{
		ID: idPrefix + r.Job.ID, Object: api.ModelResponseObjectResponse, CreatedAt: r.Job.CreatedAt.Unix(),
		Model:  r.Job.Model,
		Status: status, Output: []api.ResponseItem{}, Store: r.IsStored, Background: r.Job.Background,
		Metadata:     r.Stored.Metadata,
		Instructions: gateway.OrNull(r.instructions()), PreviousResponseID: gateway.OrNull(r.Stored.PreviousID),
		Temperature: request.Temperature, TopP: request.TopP, MaxOutputTokens: gateway.OrNull(request.MaxTokens),
		Reasoning: api.ResponseReasoning{Effort: api.Effort(request.Effort)}, ParallelToolCalls: !request.SerialCalls,
		Text: api.ResponseText{Format: api.ResponseFormat{
			Type: cmp.Or(api.ResponseFormatType(format.Kind), api.ResponseFormatTypeText),
			Name: format.Name, Description: format.Description, Schema: format.Schema, Strict: format.Strict,
		}},
		Tools: renderTools(request),
	}
	if response.Metadata == nil {
		response.Metadata = api.ResponseMetadata{}
	}
	// Neither value can fail to encode.
	if choice := request.ToolChoice; choice.Name != "" {
		_ = response.ToolChoice.FromResponseNamedTool(api.ResponseNamedTool{Type: "function", Name: choice.Name})
	} else {
		_ = response.ToolChoice.FromChatToolMode(cmp.Or(api.ChatToolMode(choice.Mode), api.ChatToolModeAuto))
	}
	return response
}
