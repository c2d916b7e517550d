package clients_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// session is an MCP client on the official Go SDK.
type session struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport mcp.Transport) session {
	opened, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return session{opened, t}
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}

func overHTTP(t *testing.T, server *harness.Server, token, query string) session {
	return connect(t, &mcp.StreamableClientTransport{
		Endpoint: server.URL + "/mcp" + query, HTTPClient: &http.Client{Transport: bearer(token)},
	})
}

func overStdio(t *testing.T, server *harness.Server, token string, flags ...string) session {
	command := server.Command(append([]string{"mcp"}, flags...)...)
	command.Env = append(pointedAt(server, token), command.Env...)
	return connect(t, &mcp.CommandTransport{Command: command})
}

func (s session) tools() (names []string) {
	for tool, err := range s.Tools(s.t.Context(), nil) {
		require.NoError(s.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// call returns a tool's text, and requires that it failed or not.
func (s session) call(fails bool, name string, arguments object) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	require.NoError(s.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	require.Equal(s.t, fails, result.IsError, text)
	return text
}

func use[Result any](s session, name string, arguments object) (result Result) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal([]byte(s.call(false, name, arguments)), &result))
	return result
}

func TestJobsAndWorkflowsAreRunWatchedAndControlled(t *testing.T) {
	t.Parallel()
	server, _ := serve(t, fakemodel.ScriptedWorker, func(request *fakemodel.Request) fakemodel.Reply {
		if strings.Contains(request.Last().Text(), "Take your time.") {
			return fakemodel.Reply{Hold: fakemodel.Forever}
		}
		return fakemodel.Say("Done: ", request.Last().Texts[len(request.Last().Texts)-1])
	})
	owner := overHTTP(t, server, server.OwnerToken, "")
	assert.Equal(t, api.Worker("claude"), use[map[string]api.Worker](owner, "list_models", nil)["bridge/default"])

	job := use[api.JobResult](owner, "run_agent", object{"prompt": "Look.", "read_only": true})
	assert.Equal(t, "Done: Look.", *job.Result)
	assert.Equal(t, "Done: Again.",
		*use[api.JobResult](owner, "follow_up", object{"job_id": job.ID, "text": "Again."}).Result)
	assert.Empty(t, use[api.ToolPage](owner, "list_job_tools", object{"job_id": job.ID}).Tools)

	slow := use[api.JobResult](owner, "ask", object{"prompt": "Take your time.", "wait_seconds": 0})
	assert.Contains(t, owner.call(true, "control_job", object{"job_id": slow.ID, "action": "stop"}),
		"pause, resume, cancel or retry")
	owner.call(false, "control_job", object{"job_id": slow.ID, "action": "cancel"})
	assert.Equal(t, api.JobStatusCanceled, use[api.JobResult](owner, "get_job", object{"job_id": slow.ID}).Status)
	assert.Equal(t, []string{slow.ID + " canceled inference on default: Take your time."},
		use[[]string](owner, "list_jobs", object{"status": "canceled"}))

	template := api.Template{
		ID: "echo", Inputs: []string{"text"},
		Steps: []api.TemplateStep{{ID: "say", Profile: "default", Prompt: "{{input.text}}"}},
	}
	require.Equal(t, 200,
		server.Do(server.OwnerToken, "PUT", "/v1/bridge/admin/templates/echo", harness.JSON(template)).Status)
	assert.Contains(t, owner.call(false, "list_workflows", nil), `"echo"`)
	assert.Equal(t, api.JobStatusSucceeded,
		use[api.WorkflowRun](owner, "run_workflow", object{"template": "echo", "inputs": object{"text": "Hi."}}).Status)
	held := use[api.WorkflowRun](owner, "run_workflow", object{
		"template": "echo", "inputs": object{"text": "Take your time."}, "wait_seconds": 0,
	})
	owner.call(false, "control_workflow_run", object{"run_id": held.ID, "action": "cancel"})
	assert.Equal(t, api.JobStatusCanceled, use[api.WorkflowRun](owner, "get_workflow_run", object{"run_id": held.ID}).Status)

	app := overHTTP(t, server, server.Token("app", api.ScopeSubmit, api.ScopeRead), "?tools=jobs,inbox")
	assert.Equal(t, "Done: Hi.", *use[api.JobResult](app, "ask", object{"prompt": "Hi."}).Result)
	assert.Contains(t, app.call(true, "run_agent", object{"prompt": "Look."}), "only the owner")
	assert.Contains(t, app.call(true, "list_inbox_messages", nil), "inbox:manage")
	assert.Contains(t, app.call(true, "get_job", object{"job_id": job.ID}), "not_found")
}

func TestAFailedWaitNamesTheJobThatWasMade(t *testing.T) {
	t.Parallel()
	server, model := serve(t, fakemodel.ScriptedWorker, fakemodel.Always(fakemodel.Reply{Hold: fakemodel.Forever}))
	owner := overStdio(t, server, server.OwnerToken)
	var killing sync.WaitGroup
	defer killing.Wait()
	killing.Go(func() {
		model.Await(0)
		harness.Eventually(t, "the job's id has been sent", func() bool {
			return strings.Contains(server.Log(), "status=202")
		})
		server.Kill()
	})
	assert.Regexp(t, `the job \S+ has been made, but waiting for it failed`,
		owner.call(true, "ask", object{"prompt": "Hi."}))
}

func TestAJobsToolsAreListedFromACursor(t *testing.T) {
	t.Parallel()
	server, _ := serve(t, fakemodel.ScriptedWorker,
		fakemodel.Sequence(fakemodel.Shell("echo one"), fakemodel.Shell("echo two"), fakemodel.Say("Done.")))
	owner := overHTTP(t, server, server.OwnerToken, "")
	job := use[api.JobResult](owner, "run_agent", object{"prompt": "Look."})
	all := use[api.ToolPage](owner, "list_job_tools", object{"job_id": job.ID}).Tools
	require.Len(t, all, 2)
	first := harness.Decode[api.ToolPage](t,
		server.Do(server.OwnerToken, "GET", "/v1/bridge/jobs/"+job.ID+"/tools?limit=1", ""), 200)
	assert.Equal(t, all[1:],
		use[api.ToolPage](owner, "list_job_tools", object{"job_id": job.ID, "after": first.NextCursor}).Tools)
}

func TestTheInboxToolsAreOptInAndSendingIsOnlyLocal(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	shop.Do(shop.staff, "POST", "/mcp?tools=send", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).
		Refused(t, 400, "invalid_request")
	staff := overHTTP(t, shop.Server, shop.staff, "?tools=inbox")
	assert.ElementsMatch(t, []string{
		"list_inbox_messages", "get_inbox_message", "respond_to_inbox_message", "change_inbox_message", "add_inbox_note",
	}, staff.tools())

	sender := overStdio(t, shop.Server, "unused", "--tools", "Send")
	assert.Equal(t, "quote", use[api.Discovery](sender, "discover_inbox", object{"site": shop.URL}).Actions[0].Name)
	id := use[api.InboxReceipt](sender, "send_to_inbox", object{
		"site": shop.URL, "token": shop.sender, "action": "quote", "parameters": object{"quantity": 3},
	}).ID

	assert.Contains(t, staff.call(false, "list_inbox_messages", object{"action": "quote"}), id)
	assert.Contains(t, staff.call(false, "get_inbox_message", object{"message_id": id}), `"quantity":3`)
	staff.call(false, "change_inbox_message", object{"message_id": id, "assignee": "me"})
	staff.call(false, "add_inbox_note", object{"message_id": id, "text": "A good customer."})
	assert.Contains(t, staff.call(false, "list_inbox_messages", object{"assignee": "me", "open": true}), id)
	offer := use[api.InboxResponseRecord](staff, "respond_to_inbox_message", object{
		"message_id": id, "body": "Nine coins.", "attachments": []object{{"name": "offer.txt", "text": "Three for nine."}},
	}).Attachments[0]
	colleague := overHTTP(t, shop.Server, shop.Token("desk", api.ScopeInboxManage), "?tools=inbox")
	assert.Contains(t, colleague.call(true, "respond_to_inbox_message", object{"message_id": id, "body": "Ten."}),
		"Nine coins.", "the second to answer is warned")
	assert.Contains(t, sender.call(false, "read_inbox_attachment",
		object{"site": shop.URL, "message_id": id, "attachment_id": offer.ID}),
		"Three for nine.")
	assert.Equal(t, "quote", use[api.InboxReceipt](sender, "send_to_inbox", object{
		"site": shop.URL, "reply_to": id, "attachments": []object{{"name": "order.bin", "base64": "AP8="}},
	}).Action)
	assert.Contains(t, sender.call(false, "await_inbox_response", object{"site": shop.URL, "message_id": id}), "Nine coins.")
}

func TestASessionHostsChannelJobs(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, harness.Config{"profiles": harness.Config{"default": harness.Config{}}})
	submit := func() string {
		body := `{"model": "bridge/default", "messages": [{"role": "user", "content": "Tidy up."}],
			"bridge": {"execution": "channel", "background": true}}`
		return harness.Decode[api.Job](t, server.Do(server.OwnerToken, "POST", "/v1/chat/completions", body), 202).ID
	}
	result := func(id, wait string, status int) api.JobResult {
		return harness.Decode[api.JobResult](t,
			server.Do(server.OwnerToken, "GET", "/v1/bridge/jobs/"+id+"/result?wait="+wait, ""), status)
	}
	host := overStdio(t, server, server.Token("laptop", api.ScopeHost), "--host")
	assert.ElementsMatch(t, []string{"claim_job", "report_progress", "complete_job"}, host.tools())
	assert.Contains(t, host.call(true, "complete_job", object{"text": "x"}), "claim_job first")
	assert.Contains(t, host.call(false, "claim_job", object{"wait_seconds": 0}), "No job")

	first := submit()
	assert.Equal(t, "Tidy up.", use[api.Job](host, "claim_job", nil).Prompt)
	// A lease lasts seven seconds, so it outlives these eight only if it is renewed in between.
	heartbeats := func() int { return strings.Count(server.Log(), "/hosts/heartbeat") }
	server.Clock.Advance(3 * time.Second)
	before := heartbeats()
	harness.Eventually(t, "the lease is renewed", func() bool { return heartbeats() > before })
	server.Clock.Advance(5 * time.Second)
	assert.Equal(t, api.JobStatusRunning, result(first, "0", 202).Status)
	host.call(false, "complete_job", object{"text": "Tidy."})
	assert.Equal(t, "Tidy.", *result(first, "0", 200).Result)

	second := submit()
	host.call(false, "claim_job", nil)
	assert.Contains(t, host.call(false, "report_progress", object{"text": "Begun."}), "Carry on")
	server.Do(server.OwnerToken, "POST", "/v1/bridge/jobs/"+second+"/cancel", "{}")
	assert.Contains(t, host.call(false, "report_progress", object{"text": "Half way."}), "canceled. Stop working")

	third := submit()
	host.call(false, "claim_job", nil)
	require.NoError(t, host.Close())
	assert.Contains(t, *result(third, "60", 200).Error, "disconnected")
}
