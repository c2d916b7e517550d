package bridge_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

func conversationOf(list ...object) object { return object{"messages": list} }

func showing(urls ...string) object {
	var parts []object
	for _, url := range urls {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	return object{"role": "user", "content": parts}
}

func pictureOfSize(size int) string {
	data := make([]byte, size)
	copy(data, "\x89PNG\r\n\x1a\n")
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(data)
}

func manyTools(count int) object {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	return tools(names...)
}

// nested makes the whole request nest to a depth.
func nested(depth int) string {
	return strings.Replace(ask("Hi", inBackground, object{"x": 0}), `"x":0`,
		`"x":`+strings.Repeat("[", depth-1)+strings.Repeat("]", depth-1), 1)
}

var hello = object{"role": "user", "content": "Hi"}

func TestBadRequestsAreRefusedByName(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	calling := object{
		"role":       "assistant",
		"tool_calls": []object{{"id": "c", "type": "function", "function": object{"name": "f", "arguments": "{}"}}},
	}
	result := object{"role": "tool", "tool_call_id": "c", "content": "x"}
	schema := func(schema object) object {
		return object{"response_format": object{"type": "json_schema", "json_schema": object{"name": "s", "schema": schema}}}
	}
	for _, c := range []struct{ body, code, says string }{
		{
			ask("", conversationOf(slices.Repeat([]object{hello}, 20_001)...)), "invalid_request",
			"messages: the limit is 20000 items",
		},
		{ask("Hi", manyTools(10_001)), "invalid_request", "tools: the limit is 10000 items"},
		{nested(129), "json_too_deep", "128"},
		{ask("Hi", object{"x": make([]int, 1_000_000)}), "json_too_large", "1000000"},
		{
			ask("", conversationOf(showing(slices.Repeat([]string{fakemodel.Picture}, 1501)...))), "invalid_image",
			"1500 pictures",
		},
		{ask("", conversationOf(showing(pictureOfSize(12_000_000), pictureOfSize(12_000_001)))), "invalid_image", "24000000"},
		{
			ask("", conversationOf(showing("http://127.0.0.1:1/a.png"))), "invalid_image",
			"messages[0].content[0].image_url: the server fetches no URL",
		},
		{ask("", conversationOf(showing("data:image/png;base64,aGVsbG8="))), "invalid_image", "not a PNG"},
		{ask("", conversationOf(showing("data:image/png;base64,!"))), "invalid_image", "not base64"},
		{ask("", conversationOf(hello, result)), "invalid_request", "messages[1].tool_call_id"},
		{ask("", conversationOf(hello, calling, result, result)), "invalid_request", "messages[3].tool_call_id"},
		{ask("", conversationOf(object{"role": "user", "content": 4})), "invalid_request", "messages[0].content: "},
		{
			ask("", conversationOf(object{"role": "user", "content": []object{{"type": "text", "text": 4}}})),
			"invalid_request", "messages[0].content[0].text: ",
		},
		{
			ask("", conversationOf(object{"role": "user", "content": []object{{"type": "input_audio"}}})),
			"unsupported_parameter", "messages[0].content[0].type",
		},
		{
			ask("", conversationOf(object{"role": "user", "content": "a", "Content": "b"})), "invalid_request",
			`write it as "content"`,
		},
		{ask("Hi", object{"Stream": true}), "invalid_request", `write it as "stream"`},
		{ask("Hi", object{"n": 2}), "unsupported_parameter", "n: "},
		{ask("Hi", object{"logprobs": true}), "unsupported_parameter", "logprobs"},
		{ask("Hi", object{"modalities": []string{"text", "audio"}}), "unsupported_parameter", "audio"},
		{ask("Hi", object{"max_tokens": 1e30}), "invalid_request", "max_tokens"},
		{ask("Hi", object{"tool_choice": "required"}), "invalid_request", "tool_choice"},
		{ask("Hi", object{"tool_choice": "always"}), "invalid_request", "tool_choice: "},
		{
			ask("Hi", tools("a"), object{"tool_choice": object{"type": "function", "function": object{"name": "b"}}}),
			"invalid_request", "tool_choice",
		},
		{ask("Hi", tools("a", "a")), "invalid_request", "tools[1].function.name"},
		{ask("Hi", schema(object{"$ref": "http://127.0.0.1:1/s.json"})), "invalid_schema", "never loaded"},
		{ask("Hi", object{"bridge": object{"inBackground": true}}), "invalid_request", "inBackground"},
		{ask("Hi", object{"bridge": object{"folder": "/"}}), "invalid_request", "execution agent"},
		{ask("Hi", object{"bridge": object{"execution": "channel"}}), "invalid_request", "bridge.background"},
		{ask("Hi", asAgent(), tools("a")), "invalid_request", "execution inference"},
		{ask("", asAgent(), conversationOf(hello, hello)), "invalid_request", "one user message"},
		{ask(" ", asAgent()), "invalid_request", "one user message"},
		{ask("Hi", asAgent(object{"folder": "relative"})), "invalid_folder", "absolute"},
		{ask("Hi", asAgent(object{"worktree": true})), "invalid_folder", "git repository"},
	} {
		assert.Contains(t, b.post(completions, c.body).Refused(t, 400, c.code).Message, c.says)
	}
	assert.Contains(t, b.post(completions, strings.Repeat(" ", 32<<20+1)).
		Refused(t, 413, "request_too_large").Message, "32 MiB")
	assert.Contains(t, b.post(completions, ask("Hi", object{"model": "gpt-9"})).
		Refused(t, 404, "model_not_found").Message, "default")
	assert.Empty(t, b.list(api.ListJobsParams{}).Jobs, "a refusal makes no job")
}

func TestRequestsJustInsideTheLimitsAreTaken(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	b := serveIdle(t)
	b.post("/v1/bridge/admin/pause", "")
	most := showing(slices.Repeat([]string{fakemodel.Picture}, 1500)...)
	largest := ask("Hi", inBackground)
	for _, body := range []string{
		ask("", inBackground, conversationOf(slices.Repeat([]object{hello}, 20_000)...)),
		ask("Hi", inBackground, manyTools(10_000)),
		nested(128),
		ask("Hi", inBackground, object{"x": make([]int, 999_900)}),
		ask("", inBackground, conversationOf(most, most, showing(pictureOfSize(24_000_000)))),
		largest + strings.Repeat(" ", 32<<20-len(largest)),
		ask("", inBackground, conversationOf(object{"role": "system", "content": "Only this."})),
		strings.Replace(ask("half a pair: X", inBackground), "X", `\ud83d`, 1),
	} {
		assert.Equal(t, api.JobStatusQueued, harness.Decode[api.Job](t, b.post(completions, body), 202).Status)
	}
}
