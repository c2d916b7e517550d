package chat_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/spec"
	"github.com/switchboard/switchboard/impl/api/chat/anthropic"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/chat/openai"
	"github.com/switchboard/switchboard/impl/api/chat/responses"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models/modelstest"
)

// fuzzDialect holds a route's parsers to this: any bytes are either refused with a 4xx, or become a history that a
// provider takes.
func fuzzDialect[Body any](f *testing.F, route string, decode func(*Body) (*dialect.Decoded, error), seeds ...string) {
	document, err := spec.GetSpec()
	require.NoError(f, err)
	operations, err := contract.New(document)
	require.NoError(f, err)
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var body Body
		var decoded *dialect.Decoded
		valid, err := operations["POST "+route].ValidateBody(data)
		if err == nil {
			require.True(t, json.Valid(valid.Data))
			if json.Unmarshal(valid.Data, &body) != nil { // such as 1.0 for an integer, which the gateway refuses
				return
			}
			decoded, err = decode(&body)
		}
		if err != nil {
			require.Less(t, problem.From(err).Status, http.StatusInternalServerError, err)
			return
		}
		history := turn.Normalize(decoded.Request.ForModel().Messages)
		require.False(t, history[len(history)-1].Assistant)
		for i, exchange := range history[1:] {
			require.NotEqual(t, history[i].Assistant, exchange.Assistant)
			require.Len(t, exchange.Results, len(history[i].Calls))
		}
	})
}

const png = "iVBORw0KGgoAAAAN"

func FuzzChatCompletionsRequest(f *testing.F) {
	fuzzDialect(f, "/v1/chat/completions", openai.Decode,
		`{"model":"m","stop":["a"],"tool_choice":{"type":"function","function":{"name":"f"}},
		"tools":[{"type":"function","function":{"name":"f","strict":true,"parameters":{}}}],
		"messages":[{"role":"system","content":"s"},{"role":"assistant","content":null,"tool_calls":[{"id":"c",
		"type":"function","function":{"name":"f","arguments":"{}"}}]},
		{"role":"user","content":[{"type":"text","text":"u"}]},{"role":"tool","tool_call_id":"c","content":"r"}]}`,
		`{"model":"m","response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{"type":"object"}}},
		"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,`+png+`"}}]}]}`)
}

func FuzzResponsesRequest(f *testing.F) {
	empty := responses.Store{DB: modelstest.Open(f)}
	fuzzDialect(f, "/v1/responses", func(body *api.ResponseRequest) (*dialect.Decoded, error) {
		return responses.Decode(context.Background(), body, empty)
	},
		`{"model":"m","instructions":"s","tool_choice":"required","tools":[{"type":"function","name":"f"}],
		"input":[{"role":"user","content":"u"},
		{"type":"function_call","call_id":"c","name":"f","arguments":"{}"},{"type":"function_call_output",
		"call_id":"c","output":[{"type":"input_image","image_url":"data:;base64,`+png+`"}]}]}`,
		`{"model":"m","text":{"format":{"type":"json_object"}},"input":[{"type":"reasoning"},
		{"type":"item_reference","id":"msg_a_0"}]}`,
		`{"model":"m","previous_response_id":"resp_a","input":"u"}`)
}

func FuzzMessagesRequest(f *testing.F) {
	fuzzDialect(f, "/v1/messages", func(body *api.AnthropicRequest) (*dialect.Decoded, error) {
		return anthropic.Decode(body, nil)
	},
		`{"model":"m","system":[{"type":"text","text":"s"}],"tool_choice":{"type":"any"},"tools":[{"name":"f",
		"input_schema":{}}],"messages":[
		{"role":"assistant","content":[{"type":"thinking"},{"type":"tool_use","id":"c","name":"f","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","is_error":true,"content":"r"},
		{"type":"image","source":{"type":"base64","data":"`+png+`"}}]}]}`)
}
