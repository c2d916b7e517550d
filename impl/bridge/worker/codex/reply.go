package codex

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// reply reads one answer from a thread.
type reply struct {
	*thread
	call   worker.Inference
	names  worker.Names
	answer turn.AnswerBuilder
	usage  turn.Usage
	limits limits

	// writing is the message that the latest text belongs to.
	writing string
	// commentaryID is the latest message of commentary, whose text is held in commentary. It becomes part of the answer
	// only if no final answer follows.
	commentaryID string
	commentary   []string
	// called is true once there is a call, and whole once the answer has ended.
	called, whole, cutShort bool
	// mayBeSilent is true while the model may be reasoning or writing a call, of which Codex says nothing for minutes.
	// Its own timeout then covers a provider that has stalled.
	mayBeSilent bool
}

// read returns when the answer is whole. Calls are left unanswered, which keeps Codex from going on.
func (r *reply) read(ctx context.Context) error {
	for !r.whole {
		m, err := r.next(ctx, r.mayBeSilent)
		if err == nil {
			err = r.take(m.Method, &m.Params)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reply) take(method string, p *params) error {
	if p.TurnID != "" && p.TurnID != r.turnID { // the echo of the history
		return nil
	}
	switch method {
	case "item/agentMessage/delta":
		if p.ItemID != r.commentaryID {
			r.write(p.ItemID, p.Delta)
		}
	case "item/reasoning/summaryTextDelta":
		r.answer.Add(turn.Event{Kind: turn.EventReasoning, Text: p.Delta})
	case "item/started":
		r.mayBeSilent = p.Item.Type == "reasoning" || p.Item.Type == "webSearch"
		if p.Item.Phase == phaseCommentary {
			r.commentaryID = p.Item.ID
		}
		return r.checkItem(p.Item.Type)
	case "item/completed":
		r.mayBeSilent = p.Item.Type == "reasoning" || p.Item.Type == "agentMessage"
		if p.Item.Type == "agentMessage" && p.Item.ID != r.writing {
			r.takeUnwritten(&p.Item)
		}
	case "rawResponseItem/completed":
		return r.takeRaw(&p.Item)
	case "rawResponse/completed":
		r.usage = r.usage.Add(p.Usage.neutral())
		r.whole = r.called
	case rateLimitsUpdated:
		r.limits.note(p.RateLimits)
	case "error":
		return r.takeError(p.Error, p.WillRetry)
	case "turn/completed":
		r.whole = true
		if p.Turn.Status != "completed" {
			return p.Turn.Error.failure(r.conn.program, r.limits.latest)
		}
		r.releaseCommentary()
	}
	return nil
}

// takeUnwritten takes a whole message of which no delta has been written.
func (r *reply) takeUnwritten(message *item) {
	if message.Phase == phaseCommentary {
		r.commentary = append(r.commentary, message.Text)
	} else {
		r.write(message.ID, message.Text)
	}
}

// releaseCommentary writes the commentary if it is all the text that the model gave, as it is before a call.
// An answer that must be JSON never has any, since the model's remarks are forced into the schema too.
func (r *reply) releaseCommentary() {
	if r.writing == "" && r.call.Request.Format.Kind == turn.FormatText {
		r.write(phaseCommentary, strings.Join(r.commentary, "\n\n"))
	}
}

// write adds text to the answer. It separates one message from the one before by a blank line.
func (r *reply) write(messageID, text string) {
	if text == "" {
		return
	}
	if r.writing != "" && r.writing != messageID {
		text = "\n\n" + text
	}
	r.writing = messageID
	r.answer.Add(turn.Event{Kind: turn.EventText, Text: text})
}

// checkItem fails closed: nothing may happen but the model's answer, and any web search that the caller asked for.
func (r *reply) checkItem(kind string) error {
	if kind == "webSearch" && r.call.Request.Search != "" {
		return nil
	}
	switch kind {
	case "userMessage", "agentMessage", "reasoning", "dynamicToolCall":
		return nil
	case "contextCompaction":
		return r.conn.program.Fail(turn.FailContextLength, "")
	default:
		return r.conn.program.Fail(turn.FailIsolation, "it began a "+kind)
	}
}

func (r *reply) takeRaw(raw *item) error {
	isSearch := raw.Type == "web_search_call" || raw.Namespace == searchNamespace
	if isSearch && r.call.Request.Search != "" {
		return nil
	}
	switch raw.Type {
	case "message", "reasoning", "function_call_output":
	case "configuration_update": // how OpenAI's own provider is told the effort
	case "function_call":
		call := turn.Call{ID: raw.CallID, Name: r.names.ForCaller(raw.Name)}
		_ = json.Unmarshal(raw.Arguments, &call.Arguments)
		r.called = true
		r.releaseCommentary()
		r.answer.AddCall(call)
	default:
		return r.conn.program.Fail(turn.FailIsolation, "the model made a "+raw.Type)
	}
	return nil
}

// takeError lets Codex try again only to connect, which is how it gets from WebSocket to HTTP.
// Any other retry is for the caller to decide on, and one in mid-answer would repeat the text.
func (r *reply) takeError(e turnError, willRetry bool) error {
	switch {
	case e.isTokenLimit():
		r.whole, r.cutShort = true, true
	case !willRetry || !r.answer.Empty() || !e.isConnection():
		return e.failure(r.conn.program, r.limits.latest)
	}
	return nil
}
