package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type messagesRequest struct {
	Model    string  `json:"model"`
	System   content `json:"system"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	OutputConfig struct {
		Effort string `json:"effort"`
		Format struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
	Stream      bool     `json:"stream"`
}

func parseMessages(r *Request) error {
	var body messagesRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Dialect, r.Model, r.System, r.streamed = Messages, body.Model, body.System.text(), body.Stream
	r.Effort, r.Schema = body.OutputConfig.Effort, body.OutputConfig.Format.Schema
	r.MaxTokens, r.Temperature, r.TopP = body.MaxTokens, body.Temperature, body.TopP
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, Tool{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema})
	}
	for _, message := range body.Messages {
		for _, block := range message.Content {
			r.addBlock(message.Role, block)
		}
	}
	return nil
}

func (r *Request) addBlock(role string, block part) {
	if role == "system" || strings.HasPrefix(block.Text, "<system-reminder>") {
		r.addSystem(block.Text)
		return
	}
	switch turn := r.Turn(role); block.Type {
	case "thinking":
		turn.Reasoning += block.Thinking
	case "tool_use":
		turn.Calls = append(turn.Calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
	case "tool_result":
		turn.Results = append(turn.Results, block.Content.result(block.ToolUseID))
	default:
		turn.add(content{block})
	}
}

var messagesErrors = map[int]string{
	http.StatusBadRequest:      "invalid_request_error",
	http.StatusUnauthorized:    "authentication_error",
	http.StatusForbidden:       "permission_error",
	http.StatusNotFound:        "not_found_error",
	http.StatusTooManyRequests: "rate_limit_error",
	529:                        "overloaded_error",
}

func answerMessages(s *stream, reply Reply) {
	if reply.Quota != nil {
		messagesQuota(s, reply)
	}
	if e := reply.Error; e != nil {
		detail := object{"type": cmp.Or(messagesErrors[e.Status], "api_error"), "message": e.Message}
		if e.Code != "" {
			detail["details"] = object{"error_code": e.Code}
		}
		s.refuse(e, detail)
		return
	}
	usage := object{
		"input_tokens": reply.Usage.Input - reply.Usage.Cached, "cache_read_input_tokens": reply.Usage.Cached,
		"output_tokens": 1,
	}
	message := object{
		"id": fmt.Sprint("msg_", s.request.Number), "type": "message", "role": "assistant",
		"model": s.request.Model, "content": []object{}, "stop_reason": nil, "usage": usage,
	}
	if !s.request.streamed {
		message["content"] = []object{{"type": "text", "text": strings.Join(reply.Text, "")}}
		message["stop_reason"], usage["output_tokens"] = StopEndTurn, reply.Usage.Output
		s.json(http.StatusOK, message)
		return
	}
	s.event("message_start", object{"message": message})
	messagesBlocks(s, reply)
	stop := StopEndTurn
	if len(reply.Calls) > 0 {
		stop = "tool_use"
	}
	s.event("message_delta", object{
		"delta": object{"stop_reason": cmp.Or(reply.Stop, stop)}, "usage": object{"output_tokens": reply.Usage.Output},
	})
	s.event("message_stop", object{})
}

func messagesBlocks(s *stream, reply Reply) {
	index := 0
	delta := func(kind, field, value string) {
		s.event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: value}})
	}
	block := func(start object, deltas func()) {
		s.event("content_block_start", object{"index": index, "content_block": start})
		deltas()
		s.event("content_block_stop", object{"index": index})
		index++
	}
	if reply.Reasoning != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, func() {
			delta("thinking_delta", "thinking", reply.Reasoning)
			delta("signature_delta", "signature", "c2lnbmVk")
		})
	}
	if len(reply.Text) == 0 {
		s.text(reply, nil)
	} else {
		block(object{"type": "text", "text": ""}, func() {
			s.text(reply, func(piece string) { delta("text_delta", "text", piece) })
		})
	}
	for _, call := range reply.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, func() {
			for _, fragment := range call.fragments() {
				delta("input_json_delta", "partial_json", fragment)
			}
		})
	}
}

func messagesQuota(s *stream, reply Reply) {
	const prefix = "Anthropic-Ratelimit-Unified-"
	quota, status := reply.Quota, "allowed"
	switch {
	case reply.Error != nil || quota.Overage:
		status = "rejected"
	case quota.Used >= 0.9:
		status = "allowed_warning"
		s.header(prefix+"5h-Surpassed-Threshold", 0.9)
	}
	s.header(prefix+"Status", status)
	if quota.Overage || quota.Credit || quota.BilledByUse {
		s.header(prefix+"Overage-Status", "allowed")
	}
	if !quota.ResetsAt.IsZero() {
		s.header(prefix+"Reset", quota.ResetsAt.Unix())
	}
	if quota.BilledByUse {
		s.header(prefix+"Overage-In-Use", true)
		return
	}
	claim, used := "five_hour", quota.Used
	if quota.Model != "" {
		claim, used = "seven_day_"+quota.Model, 0.1
	}
	s.header(prefix+"Representative-Claim", claim)
	s.header(prefix+"5h-Utilization", used)
	if !quota.ResetsAt.IsZero() {
		s.header(prefix+"5h-Reset", quota.ResetsAt.Unix())
	}
}
