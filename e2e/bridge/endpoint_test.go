package bridge_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// serveRaw starts a server whose default profile calls an endpoint that answers as the handler does.
func serveRaw(t *testing.T, handler http.HandlerFunc, more harness.Config) bridge {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	profile := harness.Config{"worker": "openai", "base_url": server.URL + "/v1/", "model": "m", "api_key": "a-secret-key"}
	maps.Copy(profile, more)
	return serveHere(t, harness.Config{"default": profile})
}

func sendEvents(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "data: %s\r\n\r\n", event)
	}
}

func TestAnEndpointGetsItsOptionsNatively(t *testing.T) {
	t.Parallel()
	b, model := serveKind(t, fakemodel.Endpoint, fakemodel.Sequence(fakemodel.Say(`{"a":1}`), fakemodel.Use("weigh", "{}")))
	format := object{"type": "json_schema", "json_schema": object{"name": "a", "schema": object{"type": "object"}}}
	reply := b.post(completions, ask("Hi", object{
		"temperature": 0, "top_p": 0.5, "max_tokens": 9, "reasoning_effort": "high", "response_format": format,
	}))
	assert.Equal(t, "reasoning_effort", reply.Header.Get("X-Bridge-Ignored"))
	sent := model.Last()
	assert.Equal(t, []any{"large", 0.0, 0.5, 9, ""}, []any{sent.Model, *sent.Temperature, *sent.TopP, sent.MaxTokens, sent.Effort})
	assert.JSONEq(t, `{"type": "object"}`, string(sent.Schema))

	b.called(ask("Hi", tools("weigh"), object{"tool_choice": "required", "parallel_tool_calls": false}))
	assert.Contains(t, string(model.Last().Body), `"tool_choice":"required","parallel_tool_calls":false`)
	b.post(jobs, `{"prompt": "x"}`).Refused(t, 400, "unsupported_parameter")

	thinking, model := serveKind(t, fakemodel.Endpoint, greeting, harness.Config{"efforts": []string{"Low", "medium"}})
	assert.Empty(t, thinking.post(completions, ask("Hi", object{"reasoning_effort": "high"})).Header.Get("X-Bridge-Ignored"))
	assert.Equal(t, "medium", model.Last().Effort)
}

func TestAnEndpointsFailuresAreNamedWithoutItsKey(t *testing.T) {
	t.Parallel()
	var next atomic.Value
	b := serveRaw(t, func(w http.ResponseWriter, r *http.Request) { next.Load().(http.HandlerFunc)(w, r) }, nil)
	refusing := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, body, status)
		}
	}
	sending := func(events ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { sendEvents(w, events...) }
	}
	next.Store(refusing(404, "404 page not found"))
	assert.Contains(t, b.status().Readiness.Profiles[0].Message, "usually ends in /v1")
	for _, c := range []struct {
		code    string
		handler http.HandlerFunc
	}{
		{"cli_error", refusing(404, "404 page not found")},
		{"cli_error", refusing(307, "")},
		{"cli_error", refusing(200, "<html>")},
		{"cli_error", sending("<html>")},
		{"native_model_not_found", refusing(404, `{"error": {"message": "model 'm' not found"}}`)},
		{"context_length_exceeded", refusing(400, `{"error": {"message": "the request exceeds the available context size"}}`)},
		{"provider_rejected", refusing(400, `{"error": "m does not support tools"}`)},
		{"provider_rejected", refusing(500, `{"error": {"message": "image input is not supported"}}`)},
		{"provider_rate_limited", refusing(429, `{}`)},
		{"provider_error", refusing(503, `{"error": {"message": "Loading model"}}`)},
		{"provider_error", sending(`{"choices": [{"delta": {"content": "Half"}}]}`)},
		{"provider_error", sending(`{"error": {"message": "It fell over"}}`)},
		{"cli_signed_out", refusing(401, `{"error": {"message": "Incorrect API key: a-secret-key"}}`)},
		{"quota_exhausted", refusing(429, `{"error": {"message": "Pay up", "code": "insufficient_quota"}}`)},
	} {
		next.Store(c.handler)
		reply := b.post(completions, ask("Hi"))
		assert.Equal(t, c.code, gjson.Get(reply.Body, "error.code").Str, reply.Body)
		assert.NotContains(t, reply.Body, "a-secret-key")
	}
	assert.NotContains(t, b.Log()+b.Banner()+b.get("/v1/bridge/status").Body, "a-secret-key")
}

func TestAnEndpointsCallsAreKeptApartHoweverItSendsThem(t *testing.T) {
	t.Parallel()
	fragment := func(index int, id, name, arguments string) string {
		call := object{"index": index, "id": id, "function": object{"name": name, "arguments": arguments}}
		return harness.JSON(object{"choices": []object{{"delta": object{"tool_calls": []object{call}}}}})
	}
	for name, events := range map[string][]string{
		"all at index 0": {fragment(0, "a", "pack", `{"n":1}`), fragment(0, "b", "weigh", `{"n":2}`)},
		"mixed": {
			fragment(0, "a", "pack", `{"n"`), fragment(1, "b", "weigh", `{"n"`), fragment(0, "", "", ":1}"), fragment(1, "b", "", ":2}"),
		},
	} {
		b := serveRaw(t, func(w http.ResponseWriter, _ *http.Request) {
			sendEvents(w, append(events, "[DONE]")...)
		}, nil)
		calls := b.stream(ask("Hi", streamed, tools("pack", "weigh"))).calls(t)
		require.Len(t, calls, 2, name)
		assert.Equal(t, `pack{"n":1} weigh{"n":2}`,
			calls[0].Function.Name+calls[0].Function.Arguments+" "+calls[1].Function.Name+calls[1].Function.Arguments, name)
	}
}

func TestAnEndpointHasSlotsOfItsOwn(t *testing.T) {
	t.Parallel()
	slow, quick := fakemodel.New(t, fakemodel.Always(holding)), fakemodel.New(t, greeting)
	b := serveHere(t, harness.Config{
		"default": harness.Profile(quick.CLI(scripted)),
		"local":   harness.Profile(slow.CLI(fakemodel.Endpoint), harness.Config{"concurrency": 2}),
	}, harness.Config{"concurrency": 1})
	var ids []string
	for range 3 {
		ids = append(ids, b.submit(ask("Hi", inBackground, object{"model": "local"})))
	}
	held := slow.Await(1)
	assert.Equal(t, "Hello.", b.say(ask("Hi")))
	assert.Equal(t, api.WaitingReasonSlot, b.job(ids[2]).Waiting.Reason)
	b.control(ids[0], "cancel", 200)
	b.control(ids[1], "cancel", 200)
	awaitClosed(t, "the worker hangs up", held.Aborted())
	slow.Await(2)
}

func TestAnEndpointMakesEmbeddingsWithinATokensRightsAndBudget(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, greeting)
	b := serveHere(t, harness.Config{
		"default": harness.Profile(model.CLI(fakemodel.Endpoint), harness.Config{"embedding_model": "small"}),
		"other":   harness.Profile(model.CLI(fakemodel.Endpoint)),
	})
	b.toNoon()
	token := b.budgeted("search", api.Budget{Calls: 1, Per: "day"})
	embed := func(name string) harness.Reply {
		return b.Do(token, "POST", "/v1/embeddings", harness.JSON(object{"model": name, "input": []string{"tea", "coffee"}}))
	}
	embed("bridge/other").Refused(t, 403, "profile_forbidden")
	embed("bridge/default/large").Refused(t, 403, "profile_forbidden")
	embed("text-embedding-3-small").Refused(t, 503, "encoder_missing")
	assert.Equal(t, `["small",[[3,0],[6,1]],2]`, gjson.Get(embed("bridge/default").Body, "[model,data.#.embedding,usage.total_tokens]").Raw)
	embed("bridge/default").Refused(t, 429, "budget_exhausted")
	assert.Equal(t, []api.UsageRow{{Key: "small", Calls: 1, InputTokens: 2}}, b.usage(token, "by=model").Rows)
}
