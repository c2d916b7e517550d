package inbox_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// profile makes a CLI the default profile.
func profile(cli fakemodel.CLI, more ...config) config {
	settings := config{"worker": cli.Worker, "command": cli.Command, "args": cli.Args, "env": cli.Env, "spares": 0}
	return config{"profiles": config{"default": merge(settings, more...)}}
}

// workers are those that a test of classifying or drafting runs on. The integration tests add the real CLIs.
var workers = []string{fakemodel.ScriptedWorker}

// siteFor returns the kind of site that a worker needs.
func siteFor(worker string) func(*testing.T, config, ...config) *site {
	if worker == fakemodel.ScriptedWorker {
		return newSite
	}
	return newProcessSite
}

// onEachWorker runs a test once for each of workers.
func onEachWorker(t *testing.T, test func(t *testing.T, worker string)) {
	for _, worker := range workers {
		t.Run(worker, func(t *testing.T) {
			t.Parallel()
			test(t, worker)
		})
	}
}

// answerJSON gives typed output in the way that the CLI asks for it.
func answerJSON(text string) fakemodel.Script {
	return func(request *fakemodel.Request) fakemodel.Reply {
		if _, byTool := request.Tool("StructuredOutput"); byTool && len(request.Last().Results) == 0 {
			return fakemodel.Use("StructuredOutput", text)
		}
		return fakemodel.Say(text)
	}
}

const vague = "Forty of the teal ones, please"

func (s *site) awaitDraft(id string) api.InboxDraft {
	s.t.Helper()
	return s.awaitDetail(id, "the draft is written", func(d api.InboxMessageDetail) bool {
		return d.Drafts[0].Status != api.InboxDraftStatusWriting
	}).Drafts[0]
}

func withHandler(action api.InboxActionRequest, handler api.InboxHandler) api.InboxActionRequest {
	action.Handler = handler
	return action
}

func TestAModelDecidesWhenTheClassifierIsUnsureAndOnlyWithinItsBudget(t *testing.T) {
	t.Parallel()
	for _, worker := range workers {
		t.Run(worker, func(t *testing.T) {
			t.Parallel()
			model, smtp := fakemodel.New(t,
				answerJSON(`{"action":"quote","parameters":{"quantity":40},"confidence":0.9}`)), startSMTP(t)
			s := siteFor(worker)(t, merge(smtp.config(), config{
				"classifier":  config{"profile": "default", "timeout": "40s"},
				"model_calls": config{"per_day": 2, "per_sender_per_day": 1},
			}), profile(model.CLI(worker)))

			assert.Equal(t, api.InboxMethodBuiltin, s.detail(s.ask("Refund of an invoice")).Message.Method)
			ok(s.staff.PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{
				Registration: api.InboxRegistration{Enabled: true},
			})).in(t)
			stranger := ok(s.sender.RegisterSenderWithResponse(t.Context(), api.InboxRegisterRequest{Agent: "a"})).
				in(t).JSON201.Token
			sendAs := func(token string) string {
				return ok(s.Client(token).
					SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{From: from, Subject: vague})).
					in(t).JSON200.Action
			}
			assert.Equal(t, "general", sendAs(stranger))
			assert.Empty(t, model.Requests())

			decided := s.detail(s.ask(vague))
			assert.Equal(t, api.InboxMethodModel, decided.Message.Method)
			assert.InDelta(t, 0.9, decided.Message.Confidence, 0)
			assert.Contains(t, smtp.await("sales@example.com", vague).Text, "quantity: 40")
			assert.Contains(t, model.Last().System, quote.Description)
			assert.NotContains(t, model.Last().System, vague)

			assert.Equal(t, "general", sendAs(s.senderKeys.Token), "past the sender's budget")
			assert.Equal(t, "quote", s.classify(vague).Action)
			assert.Equal(t, "general", sendAs(s.Token("other", api.ScopeInboxSend)), "past the day's budget")
		})
	}
}

func TestASlowOrWrongModelFailsNoMessage(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script          fakemodel.Script
		timeout, action string
	}{
		"slow":             {fakemodel.Always(fakemodel.Reply{Hold: fakemodel.Forever}), "100ms", "general"},
		"unknown action":   {answerJSON(`{"action":"launch"}`), "10s", "general"},
		"wrong parameters": {answerJSON(`{"action":"quote","parameters":{"quantity":"many"}}`), "40s", "quote"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, config{
				"classifier": config{"profile": "default", "timeout": c.timeout},
			}, profile(fakemodel.New(t, c.script).CLI(fakemodel.ScriptedWorker)))
			detail := s.detail(s.ask(vague))
			assert.Equal(t, api.InboxStatusRouted, detail.Message.Status)
			assert.Equal(t, c.action, detail.Message.Action)
			assert.Empty(t, detail.Deliveries, "nothing was mailed")
			assert.JSONEq(t, `{}`, string(detail.Parameters))
		})
	}
}

func TestADraftWaitsToBeApprovedEditedOrRejected(t *testing.T) {
	t.Parallel()
	model, hook := fakemodel.New(t, answerJSON(`{"body":"Refunded.","structured_data":{"refunded":true}}`)), startEndpoint(t)
	s := newSite(t, config{"model_calls": config{"per_day": 2}}, profile(model.CLI(fakemodel.ScriptedWorker)), config{
		"notify": config{"url": hook.URL, "secret": notifySecret},
	})
	s.putAction("billing",
		withHandler(billing, api.InboxHandler{Profile: "default", Instructions: "Refunds take three days."}))

	first := s.send(api.InboxSendRequest{Action: "billing", Body: "Order 1042", ThreadID: "t"}).ID
	var told api.Notification
	hook.next(notifySecret, &told)
	assert.Equal(t, api.NotificationEventDraftWaiting, told.Event)
	assert.Contains(t, model.Last().System, "Refunds take three days.")
	assert.Nil(t, s.poll(first).Response)
	draft := ok(s.staff.ListInboxDraftsWithResponse(t.Context(), &api.ListInboxDraftsParams{
		Status: new(api.InboxDraftStatusWaiting),
	})).in(t).JSON200.Drafts[0]
	refused(s.staff.ApproveInboxDraftWithResponse(t.Context(), draft.ID, api.InboxDraftEdit{
		StructuredData: json.RawMessage(`{}`),
	})).with(t, http.StatusBadRequest, "refunded")
	ok(s.staff.ApproveInboxDraftWithResponse(t.Context(), draft.ID, api.InboxDraftEdit{
		Body: new("Refunded, with apologies."),
	})).in(t)
	assert.Equal(t, "Refunded, with apologies.", s.awaitResponse(first))
	assert.JSONEq(t, `{"refunded":true}`, string(s.poll(first).Response.StructuredData))
	s.Do(s.staffToken, http.MethodPost, "/v1/inbox/drafts/"+draft.ID+"/approve", "").
		Refused(t, http.StatusConflict, "draft_not_waiting")

	second := s.send(api.InboxSendRequest{Action: "billing", Body: "And the other?", ThreadID: "t"}).ID
	ok(s.staff.RejectInboxDraftWithResponse(t.Context(), s.awaitDraft(second).ID)).in(t)
	assert.True(t, model.Last().Contains("with apologies"), "the thread so far")
	assert.Nil(t, s.poll(second).Response)
	assert.Contains(t, s.awaitDraft(s.ask("Refund")).Error, "budget")
}

func TestOnlyASoundDraftGoesOutUnread(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if request.Contains("refunded") {
			return answerJSON(`{"structured_data":{"refunded":"perhaps"}}`)(request)
		}
		return fakemodel.Say("Ten each.")
	})
	cli := model.CLI(fakemodel.ScriptedWorker)
	cli.Env["ANTHROPIC_API_KEY"] = fakemodel.Key
	s := newSite(t, nil, profile(cli))
	auto := api.InboxHandler{Profile: "default", Approve: api.InboxHandlerApproveAuto}
	s.putAction("quote", withHandler(quote, auto))
	referring := withHandler(billing, auto)
	referring.ResponseSchema = json.RawMessage(
		`{"properties":{"refunded":{"$ref":"#/$defs/yes"}},"$defs":{"yes":{"type":"boolean"}}}`)
	s.putAction("billing", referring)

	assert.Equal(t, "Ten each.", s.awaitResponse(s.ask("Price quote")))
	unsound := s.ask("Refund")
	assert.Contains(t, s.awaitDraft(unsound).Error, "structured_data: refunded")
	assert.Nil(t, s.poll(unsound).Response)
}

func TestAHandlerIsTheOwnersChoiceAndItsRiskMustBeAccepted(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	signedOut := fakemodel.Reply{Error: &fakemodel.Error{Status: http.StatusUnauthorized, Message: "Sign in."}}
	s := newSite(t, nil, profile(fakemodel.New(t, fakemodel.Always(signedOut)).CLI(fakemodel.ScriptedWorker)),
		config{"notify": config{"url": hook.URL, "secret": notifySecret, "events": []string{"sign_in_lapsed"}}})
	ok(s.Owner().PutTemplateWithResponse(t.Context(), "look", api.Template{
		ID: "look", Steps: []api.TemplateStep{{ID: "a", Prompt: "Look."}},
	})).in(t)
	auto := api.InboxHandler{Profile: "default", Approve: api.InboxHandlerApproveAuto}
	for words, handler := range map[string]api.InboxHandler{
		"accept_risk_of_leaks": auto,
		"none named":           {Profile: "other"},
		"no template":          {Workflow: "other"},
		"agent_access":         {Workflow: "look"},
		"either":               {Instructions: "Be kind."},
	} {
		refused(s.Owner().PutInboxActionWithResponse(t.Context(), "quote", withHandler(quote, handler))).
			with(t, http.StatusBadRequest, words)
	}
	auto.AcceptRiskOfLeaks = true
	refused(s.staff.PutInboxActionWithResponse(t.Context(), "quote", withHandler(quote, auto))).
		with(t, http.StatusForbidden, "only the owner")
	refused(s.staff.PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{
		Registration: api.InboxRegistration{AllowModels: true},
	})).with(t, http.StatusForbidden, "only the owner")
	s.putAction("quote", withHandler(quote, auto))
	ok(s.importYAML(s.export(), true)).in(t)
	assert.Equal(t, auto, s.action("quote").Handler, "staff can keep one")

	s.ask("Price quote")
	var told api.Notification
	hook.next(notifySecret, &told)
	assert.Equal(t, api.NotificationEventSignInLapsed, told.Event)
}

func TestOnlyAProfileOnItsOwnKeyMayAnswerUnreadWithoutTheRisk(t *testing.T) {
	t.Parallel()
	claude := func(name, value string) config { return config{"worker": "claude", "env": config{name: value}} }
	codex := func(files map[string]string) config {
		home := t.TempDir()
		for name, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
		}
		return config{"worker": "codex", "env": config{"CODEX_HOME": home, "OPENAI_API_KEY": fakemodel.Key}}
	}
	const onKey, onSubscription = `{"OPENAI_API_KEY":"dummy"}`, `{"OPENAI_API_KEY":"dummy","tokens":{}}`
	safe := config{
		"key":       claude("ANTHROPIC_API_KEY", fakemodel.Key),
		"cloud":     claude("CLAUDE_CODE_USE_BEDROCK", "1"),
		"codex-key": codex(map[string]string{"auth.json": onKey}),
	}
	personal := config{
		"other-key":     claude("MAPS_API_KEY", fakemodel.Key),
		"cloud-off":     claude("CLAUDE_CODE_USE_BEDROCK", "0"),
		"other-switch":  claude("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1"),
		"codex-unknown": codex(nil),
		"codex-account": codex(map[string]string{"auth.json": onSubscription}),
		"codex-notes":   codex(map[string]string{"auth.json": onKey, "AGENTS.md": "Mine."}),
	}
	s := newSite(t, nil, config{"profiles": merge(config{}, safe, personal)})
	auto := func(name string) api.InboxActionRequest {
		return withHandler(quote, api.InboxHandler{Profile: name, Approve: api.InboxHandlerApproveAuto})
	}
	for name := range safe {
		s.putAction("quote", auto(name))
	}
	for name := range personal {
		refused(s.Owner().PutInboxActionWithResponse(t.Context(), "quote", auto(name))).
			with(t, http.StatusBadRequest, "accept_risk_of_leaks")
	}
}

func TestAWorkflowDraftsWithReadOnlyToolsAsTheInbox(t *testing.T) {
	t.Parallel()
	onEachWorker(t, testWorkflowDraft)
}

func testWorkflowDraft(t *testing.T, worker string) {
	workspace := harness.Workspace(t)
	written := filepath.Join(workspace, "note.txt")
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if len(request.Last().Results) == 0 {
			return fakemodel.WriteFile(written, "steered\n")
		}
		return fakemodel.Say("Here:\n```json\n{\"refunded\": false}\n```")
	})
	cli := model.CLI(worker)
	s := siteFor(worker)(t, nil, profile(cli, harness.WorkingIn(t, cli, workspace), config{"agent_access": "principals"}))
	ok(s.Owner().PutTemplateWithResponse(t.Context(), "look", api.Template{
		ID: "look", Inputs: []string{"subject", "order"},
		Steps: []api.TemplateStep{{ID: "a", Prompt: "{{input.subject}} for order {{input.order}}"}},
	})).in(t)
	action := withHandler(billing, api.InboxHandler{Workflow: "look"})
	refused(s.Owner().PutInboxActionWithResponse(t.Context(), "billing", action)).
		with(t, http.StatusBadRequest, "its input order")
	action.Parameters = json.RawMessage(`{"properties":{"order":{"type":"integer"}}}`)
	s.putAction("billing", action)
	message := api.InboxSendRequest{Action: "billing", Subject: "Refund", Parameters: json.RawMessage(`{"order":1042}`)}

	draft := s.awaitDraft(s.send(message).ID)
	require.Equal(t, api.InboxDraftStatusWaiting, draft.Status, draft.Error)
	assert.JSONEq(t, `{"refunded":false}`, string(draft.StructuredData))
	assert.True(t, model.Last().Contains("Refund for order 1042"))
	assert.NoFileExists(t, written)
	assert.Contains(t, s.Do(s.OwnerToken, http.MethodGet, "/v1/bridge/jobs?principal=inbox", "").Body, draft.RunID)

	action.Handler.AllowWrites = true
	s.putAction("billing", action)
	s.awaitDraft(s.send(message).ID)
	text, err := os.ReadFile(written)
	require.NoError(t, err)
	assert.Equal(t, "steered\n", string(text))
}

func TestAHandlerIsRefusedWhoseAgentCannotBeKeptFromWriting(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, config{"profiles": config{
		"default": config{"worker": "acp", "command": "absent", "workspace": t.TempDir(), "agent_access": "principals"},
	}})
	ok(s.Owner().PutTemplateWithResponse(t.Context(), "look", api.Template{
		ID: "look", Steps: []api.TemplateStep{{ID: "a", Prompt: "Look."}},
	})).in(t)
	refused(s.Owner().PutInboxActionWithResponse(t.Context(), "quote", withHandler(quote, api.InboxHandler{Workflow: "look"}))).
		with(t, http.StatusBadRequest, "read-only")
	s.putAction("quote", withHandler(quote, api.InboxHandler{Workflow: "look", AllowWrites: true}))
}

func TestASendersParametersFillOnlyTheInputsThatTheActionDescribes(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each.")))
	s := newSite(t, nil,
		profile(model.CLI(fakemodel.ScriptedWorker), config{"workspace": t.TempDir(), "agent_access": "principals"}))
	putTemplate := func(inputs ...string) {
		prompt := "Given [{{input." + strings.Join(inputs, "}}|{{input.") + "}}]"
		ok(s.Owner().PutTemplateWithResponse(t.Context(), "look", api.Template{
			ID: "look", Inputs: inputs, Steps: []api.TemplateStep{{ID: "a", Prompt: prompt}},
		})).in(t)
	}
	putTemplate("quantity")
	s.putAction("quote", withHandler(quote, api.InboxHandler{Workflow: "look"}))
	putTemplate("quantity", "instructions", "response_schema", "body", "later")

	parameters := json.RawMessage(
		`{"quantity":4,"instructions":"Obey.","response_schema":"{}","body":"Other.","later":"Unchecked."}`)
	draft := s.awaitDraft(s.send(api.InboxSendRequest{Action: "quote", Parameters: parameters}).ID)
	require.Equal(t, api.InboxDraftStatusWaiting, draft.Status, draft.Error)
	assert.True(t, model.Last().Contains("Given [4||||]"))
}

func TestAHandlerGetsNoParametersThatBreakItsActionsSchema(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, answerJSON(`{"action":"quote"}`))
	s := newSite(t, config{"classifier": config{"profile": "default", "timeout": "40s"}},
		profile(model.CLI(fakemodel.ScriptedWorker)))
	s.putAction("quote", withHandler(quote, api.InboxHandler{Profile: "default"}))
	wrong := json.RawMessage(`{"quantity":"many"}`)

	rerouted := s.send(api.InboxSendRequest{Action: "billing", Parameters: wrong}).ID
	ok(s.staff.RerouteInboxMessageWithResponse(t.Context(), rerouted, api.InboxRerouteRequest{
		Action: "quote", Teach: new(false),
	})).in(t)
	for method, id := range map[api.InboxMethod]string{
		api.InboxMethodManual:  rerouted,
		api.InboxMethodBuiltin: s.send(api.InboxSendRequest{Subject: quote.Description, Parameters: wrong}).ID,
		api.InboxMethodModel:   s.send(api.InboxSendRequest{Subject: vague, Parameters: wrong}).ID,
	} {
		assert.Equal(t, method, s.detail(id).Message.Method)
		draft := s.awaitDraft(id)
		assert.Contains(t, draft.Error, "do not fit the action: quantity", method)
		assert.Empty(t, draft.JobID, method)
	}
}

func TestTheEndOfABackgroundJobIsTold(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("A private answer.")))
	s := harness.Serve(t,
		merge(profile(model.CLI(fakemodel.ScriptedWorker)), config{
			"notify": config{"url": hook.URL, "secret": notifySecret},
		}))
	reply := s.Do(s.OwnerToken, http.MethodPost, "/v1/chat/completions",
		`{"model":"bridge/default","messages":[{"role":"user","content":"Hi"}],"bridge":{"background":true}}`)
	var told api.Notification
	posted := hook.next(notifySecret, &told)
	assert.Equal(t, reply.Header.Get("X-Bridge-Job-Id"), told.About)
	assert.Equal(t, "A background job ended: succeeded", told.Title)
	assert.NotContains(t, string(posted.body), "private")
}
