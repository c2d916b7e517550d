package fakemodel

import (
	"encoding/json"
	"net/http"
)

type geminiContent struct {
	Role  string
	Parts []struct {
		Text       string
		InlineData *struct{ MimeType, Data string }
		Call       *struct {
			ID, Name string
			Args     json.RawMessage
		} `json:"functionCall"`
		Result *struct {
			ID       string
			Response json.RawMessage
		} `json:"functionResponse"`
	}
}

func parseGemini(r *Request) error {
	var body struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []Tool }
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Dialect = Gemini
	for _, part := range body.SystemInstruction.Parts {
		r.addSystem(part.Text)
	}
	for _, tools := range body.Tools {
		r.Tools = append(r.Tools, tools.FunctionDeclarations...)
	}
	for _, content := range body.Contents {
		turn := r.Turn(map[string]string{"user": "user", "model": "assistant"}[content.Role])
		for _, part := range content.Parts {
			switch {
			case part.Call != nil:
				turn.Calls = append(turn.Calls, Call{ID: part.Call.ID, Name: part.Call.Name, Arguments: string(part.Call.Args)})
			case part.Result != nil:
				turn.Results = append(turn.Results, Result{CallID: part.Result.ID, Text: string(part.Result.Response)})
			case part.InlineData != nil:
				turn.Images = append(turn.Images, "data:"+part.InlineData.MimeType+";base64,"+part.InlineData.Data)
			default:
				turn.Texts = append(turn.Texts, part.Text)
			}
		}
	}
	return nil
}

var geminiErrors = map[int]string{
	http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusUnauthorized: "UNAUTHENTICATED",
	http.StatusNotFound: "NOT_FOUND", http.StatusTooManyRequests: "RESOURCE_EXHAUSTED",
}

func answerGemini(s *stream, reply Reply) {
	if e := reply.Error; e != nil {
		detail := object{"code": e.Status, "message": e.Message, "status": geminiErrors[e.Status]}
		if reply.Quota != nil {
			detail["details"] = []object{{
				"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}},
			}}
		}
		s.json(e.Status, object{"error": detail})
		return
	}
	candidate := func(parts ...object) object { return object{"content": object{"role": "model", "parts": parts}} }
	s.text(reply, func(piece string) { s.data(encode(object{"candidates": []object{candidate(object{"text": piece})}})) })
	parts := []object{{"text": ""}}
	for _, call := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": json.RawMessage(call.Arguments)}})
	}
	last := candidate(parts...)
	last["finishReason"] = "STOP"
	s.data(encode(object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": reply.Usage.Input, "cachedContentTokenCount": reply.Usage.Cached,
		"candidatesTokenCount": reply.Usage.Output, "totalTokenCount": reply.Usage.Input + reply.Usage.Output,
	}}))
}
