package ops_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// awkward is text that a database or a driver might change.
const awkward = "Größe 日本語 \x00 \ufdd0 'q' \\ \t 🙂"

// fillWithSample stores some of everything in a node that has an echoing model and w's mail server, and leaves
// nothing that would change by itself. It returns the paths at which all of it can be read.
func (n node) fillWithSample(w *world) (paths []string) {
	n.t.Helper()
	paths = append(n.sampleInbox(w), n.sampleJobs()...)
	paths = append(paths, n.sampleDelegation()...)
	n.must("POST", "/v1/bridge/admin/pause", "")
	n.run(ask("Still queued", inBackground))
	n.Token("gone", api.ScopeRead)
	n.must("POST", "/v1/bridge/admin/tokens/revoke", `{"id":"gone"}`)
	for _, job := range harness.Decode[api.JobList](n.t, n.get("/v1/bridge/jobs"), 200).Jobs {
		for _, part := range []string{"", "/attempts", "/messages", "/tools", "/audit?includePayloads=true"} {
			paths = append(paths, jobs+job.ID+part)
		}
	}
	return append(paths, "/v1/bridge/jobs", "/v1/bridge/jobs?status=queued", "/v1/bridge/export/jobs",
		"/v1/bridge/admin/tokens", "/v1/bridge/usage", "/v1/bridge/usage?by=day")
}

// sampleDelegation stores a budget, an agent's diff, and a paused schedule whose one run was approved.
func (n node) sampleDelegation() (paths []string) {
	n.must("POST", "/v1/bridge/admin/tokens",
		`{"id":"script","scopes":["read","submit"],"profiles":["default"],`+
			`"budget":{"calls":500,"tokens":9000,"per":"week"},"expiresAt":"2999-01-01T00:00:00Z"}`)
	job := harness.Decode[api.Job](n.t, n.do("POST", "/v1/bridge/jobs", harness.JSON(api.JobRequest{
		Prompt: "Read it", Fallback: true,
		Files: []api.GivenFile{{Name: "a.txt", Data: base64.StdEncoding.EncodeToString([]byte(awkward))}},
	})), 202).ID
	require.Equal(n.t, api.JobStatusSucceeded, n.ended(job).Status)

	const schedule, approvals = "/v1/bridge/admin/schedules/yearly", "/v1/bridge/approvals"
	n.must("PUT", "/v1/bridge/admin/templates/asks",
		`{"id":"asks","inputs":["x"],"steps":[{"id":"ask","approval":"Go?"},{"id":"do","run":"echo done"}]}`)
	n.must("PUT", schedule, `{"cron":"0 3 1 1 *","timezone":"Europe/Berlin","templateId":"asks","inputs":{"x":"Go"}}`)
	n.must("POST", schedule+"/pause", "")
	run := "/v1/bridge/workflow-runs/" + harness.Decode[api.WorkflowRun](n.t, n.do("POST", schedule+"/run", ""), 202).ID
	var asked []api.Approval
	harness.Eventually(n.t, "the run asks", func() bool {
		asked = harness.Decode[api.ApprovalList](n.t, n.get(approvals), 200).Approvals
		return len(asked) > 0
	})
	n.must("POST", approvals+"/"+asked[0].ID+"/approve", "")
	n.must("GET", run+"?wait=90", "")
	return []string{jobs + job + "/diff", schedule, run, approvals + "?status=approved"}
}

func (n node) sampleJobs() (paths []string) {
	n.run(ask(awkward, waiting), "Idempotency-Key", "sample")
	n.run(askForTool)
	require.Equal(n.t, api.JobStatusSucceeded, n.ended(n.run(ask("run a command", asAgent))).Status)
	response := harness.Decode[api.ModelResponse](n.t,
		n.do("POST", "/v1/responses", `{"model":"default","input":"Hi","metadata":{"a":"b"}}`), 200).ID
	n.must("PUT", "/v1/bridge/admin/templates/t",
		`{"id":"t","description":"One step","inputs":["x"],"steps":[{"id":"a","profile":"default","prompt":"{{input.x}}"}]}`)
	run := "/v1/bridge/workflow-runs/" +
		harness.Decode[api.WorkflowRun](n.t,
			n.do("POST", "/v1/bridge/workflow-runs", `{"templateId":"t","inputs":{"x":"Go"}}`), 202).ID
	n.must("GET", run+"?wait=90", "")
	return []string{"/v1/responses/" + response, run, "/v1/bridge/workflow-runs", "/v1/bridge/admin/templates"}
}

func (n node) sampleInbox(w *world) (paths []string) {
	n.must("PUT", "/v1/inbox/settings",
		`{"name":"Example Shop","default_email":"hello@example.com","registration":{"enabled":true,"allow_models":true}}`)
	n.must("PUT", "/v1/inbox/actions/billing",
		`{"description":"Invoices and refunds","email":"billing@example.com",`+
			`"examples":["I was charged twice"],"parameters":{"type":"object"}}`)
	n.must("PUT", "/v1/inbox/actions/hours",
		`{"description":"Opening hours","email":"desk@example.com","handler":{"profile":"default"}}`)
	sender := harness.Decode[api.InboxCredentials](n.t,
		n.Do("", "POST", "/.agent/register", `{"agent":"stranger","contact":"a@example.org"}`), 201).Token
	send := func(message string) string {
		id := harness.Decode[api.InboxReceipt](n.t, n.Do(sender, "POST", "/.agent/inbox", message), 200).ID
		paths = append(paths, messages+id, "/.agent/inbox/"+id)
		return id
	}
	settled := func() bool { return !strings.Contains(n.get("/v1/inbox/deliveries?status=pending").Body, "dlv_") }

	send(
		fmt.Sprintf(
			`{"from":{"agent":"a"},"action":"billing","priority":"urgent","thread_id":"t","body":%s,`+
				`"parameters":{"z":9007199254740993123,"a":1.10}}`, quote(awkward)))
	moved := send(letterWith([]byte(awkward)))
	n.must("POST", messages+moved+"/reroute", `{"action":"billing"}`)
	n.must("PATCH", messages+moved, `{"assignee":"me"}`)
	n.must("POST", messages+moved+"/notes", `{"text":`+quote(awkward)+`}`)
	n.must("PUT", "/v1/inbox/hooks/github", `{"action":"billing","signature":"github","events":["issues"]}`)
	send(`{"from":{"agent":"a"},"action":"hours","body":"When are you open?"}`)
	mailed := send(w.letter("I was charged twice for the crème brûlée"))
	replyTo := regexp.MustCompile(`inbox\+[^@]+@example.com`).FindString(n.get(messages + mailed + "/mail").Body)
	n.must("POST", "/v1/inbox/mail",
		"From: billing@example.com\r\nTo: "+replyTo+"\r\nSubject: Re\r\n\r\nRefunded today.\r\n", "Content-Type",
		"message/rfc822")
	harness.Eventually(n.t, "the callback has arrived", settled)
	w.callbackStatus.Store(http.StatusGone)
	late := n.respond(send(w.letter("Nobody listens")), "Too late.")
	harness.Eventually(n.t, "the callback has given up", settled)
	w.callbackStatus.Store(http.StatusOK)
	n.must("PUT", "/v1/inbox/precedents/"+late, "")
	n.Token("spammer", api.ScopeInboxSend)
	n.must("POST", "/v1/inbox/senders/spammer/block", "")
	paths = append(paths, messages+moved+"/conversation")
	n.must("DELETE", messages+n.send(letter("The newest is deleted")), "")
	harness.Eventually(n.t, "the draft waits", func() bool {
		return strings.Contains(n.get("/v1/inbox/drafts?status=waiting").Body, "msg_")
	})

	for path := range strings.FieldsSeq(
		`settings actions queue drafts deliveries replies senders hooks blocks precedents export/messages
		messages messages?limit=2 messages?priority=urgent messages?q=creme messages?q=refund*
		messages?q=%E6%97%A5%E6%9C%AC messages?q=%22charged+twice%22`) {
		paths = append(paths, "/v1/inbox/"+path)
	}
	return paths
}

// answers reads each path as the owner, and then every event. JSON Lines and the events become arrays.
func (n node) answers(paths []string) map[string]json.RawMessage {
	n.t.Helper()
	array := func(values []string) json.RawMessage { return json.RawMessage("[" + strings.Join(values, ",") + "]") }
	all := map[string]json.RawMessage{}
	for _, path := range paths {
		body := strings.TrimSpace(n.must("GET", path, "").Body)
		body = strings.ReplaceAll(body, n.URL, "SERVER") // its port differs from run to run
		if all[path] = json.RawMessage(body); strings.Contains(path, "/export/") {
			all[path] = array(strings.Split(body, "\n"))
		}
	}
	var events []string
	stream := n.Open(n.OwnerToken, "GET", eventsPath, "", "Last-Event-ID", "0")
	defer stream.Close()
	for range n.status().EventCursor {
		events = append(events, stream.Event().Data)
	}
	all[eventsPath] = array(events)
	return all
}
