package fakemodel

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// socket is the Responses API over a WebSocket, which is how a signed-in Codex calls it.
type socket struct {
	*websocket.Conn
	// history is the input and output so far. A request that names the previous response sends only what is new.
	history []json.RawMessage
}

func (m *Model) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // the CLI may have hung up
	conn.SetReadLimit(-1)
	ctx, hungUp := context.WithCancel(m.tb.Context())
	defer hungUp()
	requests := make(chan map[string]json.RawMessage, 16)
	go func() {
		defer close(requests)
		defer hungUp()
		for {
			var fields map[string]json.RawMessage
			if wsjson.Read(ctx, conn, &fields) != nil || string(fields["type"]) != `"response.create"` {
				return
			}
			requests <- fields
		}
	}()

	s := &socket{Conn: conn}
	for fields := range requests {
		request := &Request{Header: r.Header, Body: s.whole(fields), aborted: make(chan struct{})}
		out := &stream{w: w, socket: s, left: ctx.Done(), request: request}
		if string(fields["generate"]) == "false" { // Codex warms the connection up, which calls no model
			response := object{"response": object{"id": fmt.Sprint("warm_", len(s.history))}}
			out.event("response.created", response)
			out.event("response.completed", response)
			continue
		}
		m.answer(out, parseResponses, answerResponses)
	}
}

// whole returns a request's body as it would be over HTTP.
func (s *socket) whole(fields map[string]json.RawMessage) []byte {
	var input []json.RawMessage
	_ = json.Unmarshal(fields["input"], &input)
	if fields["previous_response_id"] == nil {
		s.history = nil
	}
	s.history = slices.Concat(s.history, input)
	fields["input"] = encode(s.history)
	return encode(fields)
}

func (s *socket) send(event object) {
	if event["type"] == "response.output_item.done" {
		s.history = append(s.history, encode(event["item"]))
	}
	_ = wsjson.Write(context.Background(), s.Conn, event)
}
