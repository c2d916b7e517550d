package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func offering(list ...object) object { return object{"tools": list} }

func respondTo(input []object, more ...object) string {
	return harness.JSON(question(responses, "", append(more, object{"input": input})...))
}

func TestCustomAndNamespacedToolsComeBackAsTheyWereDeclared(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Reply{Calls: []fakemodel.Call{
		{ID: "c1", Name: "apply_patch", Arguments: `{"input": "*** \"Patch\"\n"}`},
		{ID: "c2", Name: "scales__weigh", Arguments: `{"box":"a"}`},
	}}))
	offered := offering(
		object{"type": "custom", "name": "apply_patch", "format": object{"syntax": "lark", "definition": "start: patch"}},
		object{"type": "namespace", "name": "scales", "tools": []object{{"type": "function", "name": "weigh"}}},
		object{"type": "image_generation"},
	)
	reply := b.post(responses, respondTo([]object{hello}, offered))
	whole := harness.Decode[api.ModelResponse](t, reply, 200)
	assert.Equal(t, "tools.image_generation", reply.Header.Get("X-Bridge-Ignored"))
	assert.Contains(t, model.Last().Tools[0].Description, "start: patch")

	frames := b.Open(b.OwnerToken, "POST", responses, respondTo([]object{hello}, offered, streamed)).Rest()
	var last api.ResponseEvent
	for _, frame := range frames {
		last = harness.DecodeAs[api.ResponseEvent](t, "ResponseEvent", frame.Data)
	}
	stored := harness.Decode[api.ModelResponse](t, b.get(responses+"/"+whole.ID), 200)
	for _, output := range [][]api.ResponseItem{whole.Output, last.Response.Output, stored.Output} {
		require.Len(t, output, 2)
		assert.Equal(t, api.ResponseItemTypeCustomToolCall, output[0].Type)
		assert.Equal(t, new("*** \"Patch\"\n"), output[0].Input)
		assert.Equal(t, []string{"scales", "weigh"}, []string{output[1].Namespace, output[1].Name})
	}

	require.Equal(t, 200, b.post(responses, respondTo([]object{
		hello,
		{"type": "custom_tool_call", "call_id": "c1", "name": "apply_patch", "input": "text"},
		{"type": "function_call", "call_id": "c2", "namespace": "scales", "name": "weigh", "arguments": "{}"},
		{"type": "custom_tool_call_output", "call_id": "c1", "output": "Patched."},
		{"type": "function_call_output", "call_id": "c2", "output": "12 kg"},
	}, offered)).Status)
	assert.Equal(t, []fakemodel.Call{
		{ID: "c1", Name: "apply_patch", Arguments: `{"input":"text"}`}, {ID: "c2", Name: "scales__weigh", Arguments: "{}"},
	}, model.Last().Turns[1].Calls)
	assert.Equal(t, []fakemodel.Result{{CallID: "c1", Text: "Patched."}, {CallID: "c2", Text: "12 kg"}},
		model.Last().Last().Results)
}

func TestADeferredToolIsHiddenUntilItIsFound(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Yes.")))
	shown := func(route, body string) []string {
		reply := b.post(route, body)
		require.Equal(t, 200, reply.Status, reply.Body)
		return model.Last().ToolNames()
	}
	weigh, count := object{"name": "weigh", "defer_loading": true}, object{"name": "count", "defer_loading": true}
	offered := offering(object{"name": "find"}, weigh, count)
	assert.Equal(t, []string{"find"}, shown(messages, ask("Hi", offered)))
	assert.Equal(t, []string{"find", "weigh"}, shown(messages, ask("", offered, conversationOf(hello,
		from("assistant", []object{{"type": "tool_use", "id": "c", "name": "find", "input": object{}}}),
		sending(object{
			"type": "tool_result", "tool_use_id": "c", "content": []object{{"type": "tool_reference", "tool_name": "weigh"}},
		})))))
	assert.Equal(t, []string{"weigh", "count"},
		shown(messages, ask("Hi", offering(object{"type": "tool_search_tool_regex_20251119"}, weigh, count))),
		"the vendor's search is not here to find them")

	weigh["type"], count["type"] = "function", "function"
	assert.Equal(t, []string{"weigh"}, shown(responses, respondTo([]object{
		hello,
		{"type": "tool_search_call", "call_id": "c", "execution": "client", "arguments": object{"query": "weigh"}},
		{"type": "tool_search_output", "call_id": "c", "execution": "client", "tools": []object{weigh}},
	}, offering(weigh, count))))
}

func TestAHistoryFromTheVendorsOwnToolsIsTaken(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say("Yes.")))
	for _, item := range []object{
		{"type": "web_search_call", "id": "ws_1", "status": "completed", "action": object{"type": "search"}},
		{"type": "compaction", "encrypted_content": "c2VhbGVk"},
		{"type": "mcp_list_tools", "server_label": "docs", "tools": []object{{"name": "a", "input_schema": object{}}}},
		{"type": "mcp_call", "name": "a", "arguments": "{}", "output": "b"},
		{"type": "computer_call_output", "call_id": "c", "output": object{"type": "computer_screenshot"}},
		{"type": "shell_call_output", "call_id": "c", "output": []object{{"stdout": "a", "stderr": ""}}},
	} {
		reply := b.post(responses, talk(responses, hello, item, hello))
		assert.Equal(t, 200, reply.Status, reply.Body)
		assert.Equal(t, "history."+item["type"].(string), reply.Header.Get("X-Bridge-Ignored"))
	}
	reply := b.post(messages, talk(messages, hello, from("assistant", []object{
		{"type": "server_tool_use", "id": "s", "name": "web_search", "input": object{"query": "a"}},
		{"type": "web_search_tool_result", "tool_use_id": "s", "content": []object{{"type": "web_search_result"}}},
		{"type": "web_search_tool_result", "tool_use_id": "s", "content": object{"type": "web_search_tool_result_error"}},
	}), hello))
	assert.Equal(t, 200, reply.Status, reply.Body)
	assert.Equal(t, "history.server_tool_use, history.web_search_tool_result", reply.Header.Get("X-Bridge-Ignored"))
}

func TestASearchThatCannotBeHeldToItsDomainsIsNeverRun(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say("Yes.")))
	search := object{"type": "web_search_20250305", "name": "web_search", "allowed_domains": []string{"example.com"}}
	assert.Equal(t, 400, b.post(messages, ask("Hi", offering(search))).Status)
	assert.Equal(t, "tools.web_search_20250305",
		b.post(messages, ask("Hi", offering(search, object{"name": "weigh"}))).Header.Get("X-Bridge-Ignored"))
}

func TestEveryModelHasItsContextSize(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("Yes.")))
		listed := harness.Decode[api.Models](t, b.get("/v1/models"), 200).Data
		require.Greater(t, len(listed), 1)
		for _, entry := range listed {
			one := harness.Decode[api.Model](t, b.get("/v1/models/"+entry.ID), 200)
			assert.GreaterOrEqual(t, one.ContextWindow, 100_000, one.ID)
		}
		assert.Empty(t, model.Requests())
	})
}
