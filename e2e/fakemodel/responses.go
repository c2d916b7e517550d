package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Input        []responsesItem `json:"input"`
	Tools        []responsesTool `json:"tools"`
	Reasoning    reasoning       `json:"reasoning"`
	Text         struct {
		Format struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"text"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	Temperature     *float64 `json:"temperature"`
	TopP            *float64 `json:"top_p"`
}

type reasoning struct {
	Effort string `json:"effort"`
}

type responsesItem struct {
	Type      string          `json:"type"`
	Role      string          `json:"role"`
	Content   content         `json:"content"`
	Summary   content         `json:"summary"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Input     string          `json:"input"`
	Reasoning reasoning       `json:"reasoning"`
	Output    content         `json:"output"`
	Tools     []responsesTool `json:"tools"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Tools       []responsesTool `json:"tools"`
}

func parseResponses(r *Request) error {
	var body responsesRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Dialect, r.Model, r.System = Responses, body.Model, body.Instructions
	r.Effort, r.Schema = body.Reasoning.Effort, body.Text.Format.Schema
	r.MaxTokens, r.Temperature, r.TopP = body.MaxOutputTokens, body.Temperature, body.TopP
	r.addTools(body.Tools, "")
	for _, item := range body.Input {
		r.addItem(item)
	}
	return nil
}

func (r *Request) addTools(tools []responsesTool, namespace string) {
	for _, tool := range tools {
		if tool.Type == "namespace" {
			r.addTools(tool.Tools, tool.Name)
			continue
		}
		r.Tools = append(r.Tools, Tool{
			Name: cmp.Or(tool.Name, tool.Type), Description: tool.Description, Schema: tool.Parameters, namespace: namespace,
		})
	}
}

func (r *Request) addItem(item responsesItem) {
	switch item.Type {
	case "message":
		if item.Role == "developer" || item.Role == "system" {
			r.addSystem(item.Content.text())
		} else {
			r.Turn(item.Role).add(item.Content)
		}
	case "configuration_update":
		r.Effort = item.Reasoning.Effort
	case "compaction_trigger":
		r.compacting = true
	case "agent_message":
		r.Turn("user").add(item.Content)
	case "reasoning":
		r.Turn("assistant").Reasoning += item.Summary.text()
	case "function_call", "custom_tool_call":
		turn := r.Turn("assistant")
		turn.Calls = append(turn.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments + item.Input})
	case "function_call_output", "custom_tool_call_output":
		turn := r.Turn("user")
		turn.Results = append(turn.Results, item.Output.result(item.CallID))
	default:
		r.addTools(item.Tools, "")
	}
}

func responsesQuota(s *stream, reply Reply) {
	quota, prefix := reply.Quota, "X-Codex-"
	if quota.Model != "" {
		prefix = "X-Codex-Other-"
		s.header("X-Codex-Active-Limit", "codex_other")
		s.header(prefix+"Limit-Name", quota.Model)
	}
	hasCredit := quota.Credit || quota.Overage
	s.header(prefix+"Primary-Used-Percent", quota.Used*100)
	s.header(prefix+"Primary-Window-Minutes", 300)
	s.header(prefix+"Primary-Reset-At", quota.ResetsAt.Unix())
	s.header("X-Codex-Credits-Has-Credits", hasCredit)
	s.header("X-Codex-Credits-Unlimited", false)
	if s.socket != nil && reply.Error == nil {
		window := object{"used_percent": quota.Used * 100, "window_minutes": 300, "reset_at": quota.ResetsAt.Unix()}
		s.event("codex.rate_limits", object{
			"rate_limits": object{"primary": window}, "credits": object{"has_credits": hasCredit, "unlimited": false},
		})
	}
}

func answerResponses(s *stream, reply Reply) {
	if reply.Quota != nil && !reply.Quota.BodyOnly {
		responsesQuota(s, reply)
	}
	if e := reply.Error; e != nil && e.Code == "" {
		detail := object{"type": "error", "message": e.Message}
		if reply.Quota != nil {
			detail["type"], detail["plan_type"] = "usage_limit_reached", "plus"
			detail["resets_at"] = reply.Quota.ResetsAt.Unix()
		}
		s.refuse(e, detail)
		return
	}
	response := object{"id": fmt.Sprint("resp_", s.request.Number)}
	s.event("response.created", object{"response": response})
	if reply.Error != nil {
		response["error"] = object{"code": reply.Error.Code, "message": reply.Error.Message}
		s.event("response.failed", object{"response": response})
		return
	}
	responsesItems(s, reply)
	response["usage"] = object{
		"input_tokens": reply.Usage.Input, "input_tokens_details": object{"cached_tokens": reply.Usage.Cached},
		"output_tokens": reply.Usage.Output, "total_tokens": reply.Usage.Input + reply.Usage.Output,
	}
	end := "response.completed"
	if reason := incompleteReasons[reply.Stop]; reason != "" {
		end, response["incomplete_details"] = "response.incomplete", object{"reason": reason}
	}
	s.event(end, object{"response": response})
}

var incompleteReasons = map[Stop]string{StopLength: "max_output_tokens", StopRefusal: "content_filter"}

func responsesItems(s *stream, reply Reply) {
	count := 0
	// send opens an item, lets fill stream and complete it, and closes it.
	send := func(item object, fill func(item object)) {
		count++
		item["id"] = fmt.Sprintf("item_%d_%d", s.request.Number, count)
		s.event("response.output_item.added", object{"item": item})
		fill(item)
		s.event("response.output_item.done", object{"item": item})
	}
	if s.request.compacting {
		send(object{"type": "compaction", "encrypted_content": "c2VhbGVk"}, func(object) {})
		return
	}
	if reply.Reasoning != "" {
		send(object{"type": "reasoning", "summary": []object{}}, func(item object) {
			s.event("response.reasoning_summary_text.delta", object{
				"item_id": item["id"], "summary_index": 0, "delta": reply.Reasoning,
			})
			s.event("response.reasoning_summary_text.done", object{
				"item_id": item["id"], "summary_index": 0, "text": reply.Reasoning,
			})
			item["summary"], item["encrypted_content"] = []object{
				{"type": "summary_text", "text": reply.Reasoning},
			}, "c2VhbGVk"
		})
	}
	message := func(phase string) object {
		return object{"type": "message", "role": "assistant", "phase": phase, "content": []object{}}
	}
	if reply.Commentary != "" {
		send(message("commentary"), func(item object) {
			s.event("response.output_text.delta", object{"item_id": item["id"], "delta": reply.Commentary})
			item["content"] = []object{{"type": "output_text", "text": reply.Commentary}}
		})
	}
	if len(reply.Text) == 0 {
		s.text(reply, nil)
	} else {
		send(message("final_answer"), func(item object) {
			s.text(reply, func(piece string) {
				s.event("response.output_text.delta", object{"item_id": item["id"], "delta": piece})
			})
			item["content"] = []object{{"type": "output_text", "text": strings.Join(reply.Text, "")}}
		})
	}
	for _, call := range reply.Calls {
		kind, field := "function_call", "arguments"
		if call.freeform {
			kind, field = "custom_tool_call", "input"
		}
		start := object{"type": kind, "call_id": call.ID, "name": call.Name, field: ""}
		if tool, _ := s.request.Tool(call.Name); tool.namespace != "" {
			start["namespace"] = tool.namespace
		}
		send(start, func(item object) {
			for _, fragment := range call.fragments() {
				s.event("response.function_call_arguments.delta", object{"item_id": item["id"], "delta": fragment})
			}
			item[field] = call.Arguments
		})
	}
}
