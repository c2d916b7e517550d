package bridge_test

import (
	"fmt"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// holdToReference has every later response checked against the reference contract as well as ours.
func (b bridge) holdToReference() *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromFile(shared.Path(b.t, "contracts/bridge-openapi.json"))
	require.NoError(b.t, err)
	b.Reference, err = harness.NewContract(document)
	require.NoError(b.t, err)
	return document
}

func TestEveryOperationOfTheReferenceWorks(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, _ := serveScript(t,
		fakemodel.Sequence(fakemodel.WriteFile(dir+"/a.txt", "a\n"), fakemodel.Say("Done.")),
		harness.Config{"workspace": dir})
	reference := b.holdToReference()
	// Each body is one that the reference's own schema for the operation accepts.
	call := func(method, pattern, body string, ids ...any) harness.Reply {
		t.Helper()
		if body != "" {
			path := fmt.Sprintf(pattern, "{id}")
			if len(ids) == 0 {
				path = pattern
			}
			schema := reference.Paths.Find(path).
				GetOperation(method).RequestBody.Value.Content["application/json"].Schema.Value
			require.NoError(t,
				schema.VisitJSON(harness.Decode[any](t, harness.Reply{Body: body}, 0), openapi3.EnableJSONSchema2020()),
				path)
		}
		reply := b.Do(b.OwnerToken, method, fmt.Sprintf(pattern, ids...), body)
		require.Less(t, reply.Status, 300, reply.Body)
		return reply
	}

	agent := harness.Decode[api.Job](t, call("POST", completions, ask("Write.", asAgent())), 202).ID
	b.ended(agent, api.JobStatusSucceeded)
	call("POST", jobs+"/%s/messages", `{"text":"Again."}`, agent)
	b.ended(agent, api.JobStatusSucceeded)
	for _, part := range []string{"", "/attempts", "/messages", "/audit?includePayloads=true"} {
		call("GET", jobs+"/%s"+part, "", agent)
	}
	call("GET", jobs+"/%s/tools/%d", "", agent,
		harness.Decode[api.ToolPage](t, call("GET", jobs+"/%s/tools", "", agent), 200).Tools[0].ID)
	probe := harness.Decode[api.ImageProbeReceipt](t,
		call("POST", probes, harness.JSON(object{"profile": "default", "request_id": uuid.NewString()})), 202)
	call("GET", probes+"/%s", "", probe.JobID)

	id := b.submit(ask("For a host.", forHost))
	claim := func(fields object) string {
		call("POST", "/v1/bridge/hosts/heartbeat", `{"id":"h"}`)
		attempt := harness.Decode[api.Claim](t,
			call("POST", "/v1/bridge/channel/claim", harness.JSON(object{"hostId": "h", "jobId": id})), 200).Attempt
		fields["hostId"], fields["attemptId"], fields["fence"] = "h", attempt.ID, attempt.Fence
		call("POST", "/v1/bridge/channel/progress",
			harness.JSON(object{"hostId": "h", "attemptId": attempt.ID, "fence": attempt.Fence, "text": "Begun."}))
		return harness.JSON(fields)
	}
	call("POST", jobs+"/%s/pause", "{}", id)
	call("POST", jobs+"/%s/resume", "{}", id)
	call("GET", "/v1/bridge/channel/pending", "")
	stopped := claim(object{})
	call("POST", jobs+"/%s/cancel", "{}", id)
	call("POST", "/v1/bridge/channel/stopped", stopped)
	call("POST", jobs+"/%s/retry", "{}", id)
	call("POST", "/v1/bridge/channel/complete", claim(object{"result": "Done."}))
	call("POST", "/v1/bridge/hosts/disconnect", `{"id":"h"}`)

	call("POST", "/v1/bridge/admin/pause", "{}")
	call("PUT", templates+"/%s",
		`{"id":"t","description":"","inputs":[],"steps":[{"id":"a","prompt":"x","profile":"default"}]}`, "t")
	run := harness.Decode[api.WorkflowRun](t, call("POST", runs, `{"templateId":"t","inputs":{}}`), 202).ID
	for _, verb := range []string{"pause", "resume", "cancel"} {
		call("POST", runs+"/%s/"+verb, "{}", run)
	}
	call("POST", "/v1/bridge/admin/tokens",
		`{"id":"p","profiles":["default"],"scopes":["read","submit","control","workflows"]}`)
	call("POST", "/v1/bridge/admin/tokens/revoke", `{"id":"p"}`)
	for _, path := range []string{
		"/v1/bridge/status", "/v1/models", jobs, runs, runs + "/" + run, templates, "/v1/bridge/admin/tokens",
	} {
		call("GET", path, "")
	}
	call("DELETE", templates+"/t", "")
	b.Open(b.OwnerToken, "GET", events, "").Event()
	call("POST", "/v1/bridge/admin/resume", "{}")
	b.get(jobs+"/"+uuid.NewString()).Refused(t, 404, "not_found")
	call("POST", "/v1/bridge/admin/stop", "{}")
	require.NoError(t, b.Wait())

	count := 0
	for _, item := range reference.Paths.Map() {
		for _, operation := range item.Operations() {
			count++
			assert.True(t, b.Reference.Succeeded(operation.OperationID), operation.OperationID)
		}
	}
	assert.Equal(t, 41, count)
}

func TestCompletionsAndTheirJobsFitTheReference(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Sequence(fakemodel.Use("f", `{}`), fakemodel.Say(`{}`)))
	b.holdToReference()
	calling := object{
		"role": "assistant", "content": "",
		"tool_calls": []object{{"id": "c", "type": "function", "function": object{"name": "f", "arguments": ""}}},
	}
	for i, c := range []struct {
		request string
		fits    bool
	}{
		{
			ask("Hi", tools("f"), object{
				"tool_choice": object{"type": "function", "function": object{"name": "f"}}, "parallel_tool_calls": false,
			}), true,
		},
		{
			ask("", tools("f"),
				conversationOf(showing(fakemodel.Picture), calling, object{
					"role": "tool", "tool_call_id": "c", "content": "x",
				})), true,
		},
		{ask("Hi", object{"response_format": object{"type": "json_object"}}), true},
		{
			ask("Hi", object{
				"response_format": object{
					"type": "json_schema", "json_schema": object{"name": "s", "schema": object{"type": "object"}},
				},
			}), true,
		},
		{ask("Hi", object{"stop": "x"}), false},
		{ask("Hi", manyTools(33)), false},
		{ask("Hi", tools("a.b")), false},
	} {
		job := b.job(b.complete(c.request).ID[len("chatcmpl-"):])
		if c.fits {
			assert.JSONEq(t, c.request, harness.JSON(job.Completion), "request %d", i)
		} else {
			assert.Zero(t, job.Completion, "request %d", i)
		}
	}
	// The reference also allows what few clients send.
	b.complete(ask("", object{"n": 1, "stream_options": nil, "tools": []object{}, "tool_choice": "none", "bridge": object{}},
		conversationOf(object{"role": "developer", "name": "d"}, object{
			"role": "user", "content": nil,
		}, object{"role": "assistant"})))
}
