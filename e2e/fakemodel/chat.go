package fakemodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// EndpointModels are the models that the fake lists as an OpenAI-compatible server.
var EndpointModels = []string{"large", "small"}

type chatRequest struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
		CallID  string          `json:"tool_call_id"`
		Calls   []struct {
			ID       string `json:"id"`
			Function Call   `json:"function"`
		} `json:"tool_calls"`
	} `json:"messages"`
	Tools []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		} `json:"function"`
	} `json:"tools"`
	Format struct {
		Schema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
	Effort      string   `json:"reasoning_effort"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
}

func parseChat(r *Request) error {
	var body chatRequest
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Dialect, r.Model, r.Effort, r.Schema = Chat, body.Model, body.Effort, body.Format.Schema.Schema
	r.MaxTokens, r.Temperature, r.TopP = body.MaxTokens, body.Temperature, body.TopP
	for _, tool := range body.Tools {
		f := tool.Function
		r.Tools = append(r.Tools, Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters})
	}
	for _, message := range body.Messages {
		texts, images := chatContent(message.Content)
		switch message.Role {
		case "system":
			r.addSystem(strings.Join(texts, "\n"))
		case "tool":
			user := r.Turn("user")
			user.Results = append(user.Results, Result{CallID: message.CallID, Text: strings.Join(texts, "\n")})
		default:
			turn := r.Turn(message.Role)
			turn.Texts, turn.Images = append(turn.Texts, texts...), append(turn.Images, images...)
			for _, call := range message.Calls {
				call.Function.ID = call.ID
				turn.Calls = append(turn.Calls, call.Function)
			}
		}
	}
	return nil
}

func chatContent(raw json.RawMessage) (texts, images []string) {
	var text string
	if json.Unmarshal(raw, &text) == nil && text != "" {
		return []string{text}, nil
	}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	_ = json.Unmarshal(raw, &parts) // it may be empty or null
	for _, part := range parts {
		if part.Image.URL != "" {
			images = append(images, part.Image.URL)
		} else {
			texts = append(texts, part.Text)
		}
	}
	return texts, images
}

func (s *stream) data(payload []byte) {
	s.header("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", payload)
	_ = http.NewResponseController(s.w).Flush()
}

func answerChat(s *stream, reply Reply) {
	if e := reply.Error; e != nil {
		detail := object{"message": e.Message, "code": e.Code}
		if reply.Quota != nil {
			detail["code"] = "insufficient_quota"
		}
		s.refuse(e, detail)
		return
	}
	send := func(chunk object) {
		chunk["id"], chunk["object"], chunk["model"] = fmt.Sprint("chat_", s.request.Number), "chat.completion.chunk", s.request.Model
		s.data(encode(chunk))
	}
	delta := func(delta object) { send(object{"choices": []object{{"index": 0, "delta": delta}}}) }
	delta(object{"role": "assistant", "reasoning_content": reply.Reasoning})
	s.text(reply, func(piece string) { delta(object{"content": piece}) })
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name}}}})
		for _, fragment := range call.fragments() {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": fragment}}}})
		}
	}
	finish = cmp.Or(map[Stop]string{StopLength: "length", StopEndTurn: "stop", StopRefusal: "content_filter"}[reply.Stop], finish)
	send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	send(object{"choices": []object{}, "usage": object{
		"prompt_tokens": reply.Usage.Input, "completion_tokens": reply.Usage.Output,
		"total_tokens":          reply.Usage.Input + reply.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": reply.Usage.Cached},
	}})
	s.data([]byte("[DONE]"))
}

// EndpointPath is the base of the OpenAI-compatible server's routes.
const EndpointPath = "/endpoint/v1"

// serveEndpoint answers the routes that need no script. A text's vector is its length and its place in the request.
func serveEndpoint(w http.ResponseWriter, r *http.Request) bool {
	var data []object
	switch r.URL.Path {
	case EndpointPath + "/models":
		for _, name := range EndpointModels {
			data = append(data, object{"id": name, "object": "model"})
		}
	case EndpointPath + "/embeddings":
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		for i, text := range request.Input {
			data = append(data, object{"index": i, "embedding": []int{len(text), i}})
		}
	default:
		return false
	}
	(&stream{w: w}).json(http.StatusOK, object{"data": data, "usage": object{"prompt_tokens": len(data)}})
	return true
}
