package fakemodel

import (
	"encoding/json"
	"net/http"
)

// ScriptedWorker names the worker of the package scripted, which stands in for a CLI. It is also its profile's command.
const ScriptedWorker = "scripted"

// The scripted worker posts a Request as JSON to ScriptedPath at the address in its profile's variable URLVariable.
const (
	ScriptedPath = "/scripted"
	URLVariable  = "SCRIPTED_MODEL_URL"
)

// Step is one line of the answer to the scripted worker: a piece of reasoning or of text or, last, the rest of the reply.
type Step struct {
	Reasoning string
	Text      string
	End       *Reply
}

func parseScripted(r *Request) error {
	body, header := r.Body, r.Header
	err := json.Unmarshal(body, r)
	r.Dialect, r.Body, r.Header = Scripted, body, header
	return err
}

func answerScripted(out *stream, reply Reply) {
	send := func(step Step) {
		_, _ = out.w.Write(append(encode(step), '\n'))
		_ = http.NewResponseController(out.w).Flush()
	}
	if reply.Reasoning != "" {
		send(Step{Reasoning: reply.Reasoning})
	}
	out.text(reply, func(piece string) { send(Step{Text: piece}) })
	send(Step{End: &reply})
}
