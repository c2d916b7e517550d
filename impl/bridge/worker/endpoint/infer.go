package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// drainTimeout is how long the end of a finished stream is waited for, so that its connection can be used again.
const drainTimeout = 100 * time.Millisecond

var eventLimit = &sse.ReadConfig{MaxEventSize: 32 << 20}

// Ignores lists what Chat Completions has no common way to ask for.
func (w *Worker) Ignores() []turn.Option {
	ignored := []turn.Option{turn.OptionPDF, turn.OptionLiveSearch, turn.OptionCachedSearch}
	if len(w.settings.Efforts) == 0 {
		ignored = append(ignored, turn.OptionEffort)
	}
	return ignored
}

// Infer always streams, so that a slow answer can be told from a server that has hung.
func (w *Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	model, err := w.model(ctx, call.Request.Model)
	if err != nil {
		return turn.Answer{}, err
	}
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	stall := time.AfterFunc(w.profile.StallTimeout, func() { hangUp(w.silent(w.profile.StallTimeout)) })
	defer stall.Stop()

	response, err := w.sendChat(ctx, w.chatRequest(call.Request, model))
	if err != nil {
		return turn.Answer{}, err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return turn.Answer{}, cmp.Or(w.failedAfterAll(readRefusal(response)),
			w.fail(turn.FailCLIError, "it did not answer with a stream of events"))
	}
	r := &reply{tools: call.Request.Tools, out: turn.AnswerBuilder{Emit: call.Emit}}
	alive := postponer{stall, w.profile.StallTimeout}
	for event, err := range sse.Read(io.TeeReader(io.LimitReader(response.Body, maxBody), alive), eventLimit) {
		if err != nil {
			return turn.Answer{Usage: r.usage}, w.broken(ctx, err)
		}
		if event.Data == "[DONE]" {
			stall.Reset(drainTimeout)
			_, _ = io.Copy(io.Discard, response.Body)
			r.finish = cmp.Or(r.finish, "stop")
			break
		}
		if err := w.take(r, event.Data); err != nil {
			return turn.Answer{Usage: r.usage}, err
		}
	}
	if r.finish == "" {
		return turn.Answer{Usage: r.usage}, w.fail(turn.FailProvider, "its stream ended before the answer did")
	}
	if r.fromOllama && r.usage.Input > 0 && r.usage.Input < countWords(call.Request) {
		return turn.Answer{Usage: r.usage}, w.fail(turn.FailContextLength,
			fmt.Sprintf("Ollama kept only %d of its tokens; OLLAMA_CONTEXT_LENGTH gives it more room", r.usage.Input))
	}
	return r.answer(), nil
}

// countWords gives a number that a prompt's tokens cannot be below. Ollama drops what does not fit its context without
// saying so, and this is the only sign of it. A chat template may shorten the model's own turns, so those do not count.
func countWords(request turn.Request) (words int) {
	texts := slices.Clone(request.System)
	for _, message := range request.Messages {
		if message.Role != turn.RoleAssistant {
			texts = append(texts, message.Text())
		}
	}
	for _, text := range texts {
		for range strings.FieldsSeq(text) {
			words++
		}
	}
	return words
}

// postponer puts a timer off at each write. So even the comments with which a server shows that it is alive count.
type postponer struct {
	timer *time.Timer
	by    time.Duration
}

func (p postponer) Write(data []byte) (int, error) {
	p.timer.Reset(p.by)
	return len(data), nil
}

type chunk struct {
	Choices []struct {
		Delta struct {
			Content written `json:"content"`
			Refusal string  `json:"refusal"`
			// Servers differ in what they call the reasoning.
			Reasoning        string     `json:"reasoning"`
			ReasoningContent string     `json:"reasoning_content"`
			Calls            []toolCall `json:"tool_calls"`
		} `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	Error       any    `json:"error"`
	Fingerprint string `json:"system_fingerprint"`
}

// written is a delta's content. That is a string, except from Mistral's reasoning models, which send a list of parts.
type written struct{ text, reasoning string }

func (c *written) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string `json:"text"`
		Thinking []struct {
			Text string `json:"text"`
		} `json:"thinking"`
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		c.text += part.Text
		for _, thought := range part.Thinking {
			c.reasoning += thought.Text
		}
	}
	return err
}

func (w *Worker) take(r *reply, data string) error {
	var c chunk
	if err := json.Unmarshal([]byte(cmp.Or(data, "{}")), &c); err != nil {
		return w.fail(turn.FailCLIError, "an event in its stream is not a chunk of a chat completion")
	}
	if c.Error != nil {
		return w.judge(cmp.Or(int(gjson.Get(data, "error.code").Int()), http.StatusBadGateway), errorText([]byte(data)))
	}
	r.fromOllama = r.fromOllama || c.Fingerprint == "fp_ollama"
	if u := c.Usage; u != nil {
		r.usage = turn.Usage{Input: max(u.Input, 0), Cached: max(u.Details.Cached, 0), Output: max(u.Output, 0)}
	}
	for _, choice := range c.Choices {
		delta := choice.Delta
		r.out.Add(turn.Event{Kind: turn.EventReasoning, Text: cmp.Or(delta.ReasoningContent, delta.Reasoning, delta.Content.reasoning)})
		r.out.Add(turn.Event{Kind: turn.EventText, Text: delta.Content.text + delta.Refusal})
		for _, fragment := range delta.Calls {
			r.addFragment(fragment)
		}
		r.finish = cmp.Or(choice.FinishReason, r.finish)
	}
	switch r.finish {
	case "content_filter":
		return w.fail(turn.FailRejected, "its content filter stopped the answer")
	case "error", "abort", "aborted", "insufficient_system_resource": // vLLM, Mistral and DeepSeek give up with no other sign
		return w.fail(turn.FailProvider, "it broke off with the reason "+r.finish)
	default:
		return nil
	}
}
