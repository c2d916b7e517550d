package openai

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

const idPrefix = "chatcmpl-"

// Completion renders a job's whole answer.
func Completion(job *models.Job, answer turn.Answer) api.ChatCompletion {
	message := api.ChatAnswer{
		Role: api.ChatAnswerRoleAssistant, ReasoningContent: answer.Reasoning, ToolCalls: toolCalls(answer.Calls),
	}
	if answer.Text != "" || len(answer.Calls) == 0 {
		message.Content = &answer.Text
	}
	return api.ChatCompletion{
		ID: idPrefix + job.ID, Object: api.ChatCompletionObjectChatCompletion, Created: job.CreatedAt.Unix(),
		Model:   job.Model,
		Choices: []api.ChatChoice{{Message: message, FinishReason: api.FinishReason(answer.Finish)}},
		Usage:   Usage(answer.Usage),
	}
}

func toolCalls(calls []turn.Call) (rendered []api.ChatToolCall) {
	for _, call := range calls {
		rendered = append(rendered, api.ChatToolCall{
			ID: call.ID, Type: api.ChatToolCallTypeFunction,
			Function: api.ChatFunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return rendered
}

// Usage renders a count of tokens.
func Usage(usage turn.Usage) api.Usage {
	return api.Usage{PromptTokens: usage.Input, CompletionTokens: usage.Output, TotalTokens: usage.Input + usage.Output}
}

// Chunks renders the pieces of a job's streamed answer.
type Chunks struct{ Job *models.Job }

func (c Chunks) chunk(choices ...api.ChatChunkChoice) api.ChatCompletionChunk {
	return api.ChatCompletionChunk{
		ID: idPrefix + c.Job.ID, Object: api.ChatCompletionChunkObjectChatCompletionChunk,
		Created: c.Job.CreatedAt.Unix(), Model: c.Job.Model,
		Choices: append([]api.ChatChunkChoice{}, choices...),
	}
}

// Opening holds the role, without which SDKs cannot assemble the message.
func (c Chunks) Opening() api.ChatCompletionChunk {
	return c.chunk(api.ChatChunkChoice{Delta: api.ChatDelta{Role: api.ChatDeltaRoleAssistant, Content: new("")}})
}

// Event renders one piece of text, reasoning or a call.
func (c Chunks) Event(event turn.Event) api.ChatCompletionChunk {
	var delta api.ChatDelta
	switch event.Kind {
	case turn.EventText:
		delta.Content = &event.Text
	case turn.EventReasoning:
		delta.ReasoningContent = event.Text
	case turn.EventCall:
		delta.ToolCalls = []api.ChatToolCallDelta{{
			Index: event.Index, ID: event.CallID, Type: api.ChatToolCallDeltaTypeFunction,
			Function: api.ChatFunctionDelta{Name: event.Name},
		}}
	case turn.EventArguments:
		delta.ToolCalls = []api.ChatToolCallDelta{
			{Index: event.Index, Function: api.ChatFunctionDelta{Arguments: event.Text}},
		}
	}
	return c.chunk(api.ChatChunkChoice{Delta: delta})
}

// Closing says why the answer ended.
func (c Chunks) Closing(finish turn.Finish) api.ChatCompletionChunk {
	return c.chunk(api.ChatChunkChoice{FinishReason: new(string(finish))})
}

// Usage comes last, with no choices.
func (c Chunks) Usage(usage turn.Usage) api.ChatCompletionChunk {
	chunk := c.chunk()
	chunk.Usage = new(Usage(usage))
	return chunk
}
