package inbox_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestTheInboxWorksWithNothingSetUp(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t, nil)
	owner := server.Owner()
	assert.Empty(t, ok(owner.GetDiscoveryWithResponse(t.Context(), nil)).in(t).JSON200.Actions)
	sent := ok(owner.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{From: from, Subject: "Hello"})).
		in(t).JSON200
	assert.Equal(t, "general", sent.Action)
	polled := ok(owner.PollMessageWithResponse(t.Context(), sent.ID, nil)).in(t).JSON200
	assert.Equal(t, api.InboxStatusRouted, polled.Status)
	assert.Nil(t, polled.RoutedTo)
	assert.Equal(t, "[general] Hello", ok(owner.GetInboxLetterWithResponse(t.Context(), sent.ID)).in(t).JSON200.Subject)
}

func TestDiscoveryPublishesOnlyWhatSendersNeed(t *testing.T) {
	t.Parallel()
	s := newSite(t, config{"public_url": "https://example.com/"})
	reply := s.Do("", http.MethodGet, "/.well-known/agent.json", "", "Origin", "https://elsewhere.example")
	found := harness.Decode[api.Discovery](t, reply, http.StatusOK)
	assert.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "https://example.com/.agent/inbox", found.MessageEndpoint)
	assert.Equal(t, string(quote.Parameters), string(found.Actions[1].Parameters), "in the owner's order")
	for _, private := range []string{"@example.com", "charged twice", "general"} {
		assert.NotContains(t, reply.Body, private)
	}

	held := &api.GetDiscoveryParams{IfNoneMatch: new("W/" + reply.Header.Get("ETag"))}
	refused(s.sender.GetDiscoveryWithResponse(t.Context(), held)).with(t, http.StatusNotModified, "")
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{ContactURL: "https://example.com/agents"})).in(t)
	assert.Equal(t, "https://example.com/agents",
		ok(s.sender.GetDiscoveryWithResponse(t.Context(), held)).in(t).JSON200.Access.ContactURL)
	for _, token := range []string{"", "wrong"} {
		unknown := refused(s.Client(token).PollMessageWithResponse(t.Context(), "msg_x", nil)).
			with(t, http.StatusUnauthorized, "https://example.com/agents")
		assert.NotContains(t, string(unknown.Body), "owner.token")
	}
}

func TestABadMessageIsRefusedByTheFieldAtFault(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	send := func(fields string) harness.Reply {
		return s.Do(s.senderKeys.Token, http.MethodPost, "/.agent/inbox", `{"from":{"agent":"a"},`+fields+`}`)
	}
	for fields, words := range map[string]string{
		`"body":"no subject"`: "action or a subject",
		`"subject":"  "`:      "action or a subject",
		`"action":"nothing"`:  "action: there is none",
		`"action":"quote"`:    "quantity",
		`"action":"quote","parameters":{"quantity":"many"}`:           "quantity",
		`"action":"quote","parameters":{"quantity":"x","quantity":1}`: "quantity: it is given twice",
		`"subject":"x","priority":"asap"`:                             "priority",
		`"subject":"x","body":"` + strings.Repeat("é", 50_001) + `"`:  "50000 characters",
	} {
		assert.Contains(t, send(fields).Refused(t, http.StatusBadRequest, "invalid_request").Message, words)
	}
	refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{
		From: api.InboxFrom{Agent: "a", CallbackURL: "/hook"}, Subject: "x",
	})).
		with(t, http.StatusBadRequest, "from.callback_url")
	send(`"subject":"x","metadata":{"a":"`+strings.Repeat("x", 1<<20)+`"}`).
		Refused(t, http.StatusRequestEntityTooLarge, "request_too_large")
	assert.Empty(t, s.list(api.ListInboxMessagesParams{}))

	harness.Decode[api.InboxReceipt](t, send(`"subject":"x","body":"`+strings.Repeat("🙂", 50_000)+`"`), http.StatusOK)
	lenient := harness.Decode[api.InboxReceipt](t,
		send(`"action":"Billing","parameters":null,"thread_id":null,"colour":1`), http.StatusOK)
	assert.Equal(t, "billing", lenient.Action)
	assert.JSONEq(t, `{}`, string(s.detail(lenient.ID).Parameters))
}

func TestASenderSeesOnlyItsOwnMessagesAndOnlyItsPollDelivers(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.ask("Refund")
	answer := api.InboxRespondRequest{Body: "Done."}
	refused(s.Client(s.Token("other", api.ScopeInboxSend)).PollMessageWithResponse(t.Context(), id, nil)).
		with(t, http.StatusNotFound, "no such message")
	refused(s.sender.RespondToMessageWithResponse(t.Context(), id, nil, answer)).
		with(t, http.StatusForbidden, "inbox:respond")
	refused(s.sender.ListInboxMessagesWithResponse(t.Context(), nil)).with(t, http.StatusForbidden, "inbox:manage")

	both := s.Client(s.Token("both", api.ScopeInboxSend, api.ScopeInboxRespond))
	ok(both.RespondToMessageWithResponse(t.Context(), id, nil, answer)).in(t)
	for _, reader := range []*harness.Client{both, s.Owner()} {
		assert.NotNil(t, ok(reader.PollMessageWithResponse(t.Context(), id, nil)).in(t).JSON200.Response)
	}
	assert.Equal(t, api.InboxResponseStatusPending, s.detail(id).Responses[0].Status)
	s.poll(id)
	assert.Equal(t, api.InboxResponseStatusDelivered, s.detail(id).Responses[0].Status)
}

func TestAResponseMustFitItsAction(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.ask("Refund")
	refused(s.staff.RespondToMessageWithResponse(t.Context(), id, nil, api.InboxRespondRequest{})).
		with(t, http.StatusBadRequest, "body or structured_data")
	wrong := api.InboxRespondRequest{StructuredData: json.RawMessage(`{"refunded":"yes"}`)}
	refused(s.staff.RespondToMessageWithResponse(t.Context(), id, nil, wrong)).
		with(t, http.StatusBadRequest, "structured_data: refunded")
	refused(s.staff.RespondToMessageWithResponse(t.Context(), "msg_none", nil, wrong)).
		with(t, http.StatusNotFound, "no such message")
	assert.Nil(t, s.poll(id).Response)

	ok(s.staff.DeleteInboxActionWithResponse(t.Context(), "billing")).in(t)
	ok(s.staff.RespondToMessageWithResponse(t.Context(), id, nil, wrong)).in(t)
}

func TestARepeatedRequestCountsOnce(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	key := new("once")
	ids := make(chan string)
	for range 5 {
		go func() {
			sent, err := s.sender.SendMessageWithResponse(t.Context(), &api.SendMessageParams{IdempotencyKey: key},
				api.InboxSendRequest{From: from, Subject: "Refund"})
			if assert.NoError(t, err) && assert.NotNil(t, sent.JSON200) {
				ids <- sent.JSON200.ID
			} else {
				ids <- ""
			}
		}()
	}
	id := <-ids
	assert.Equal(t, []string{id, id, id, id}, []string{<-ids, <-ids, <-ids, <-ids})
	smtp.await("billing@example.com", id)
	assert.Len(t, smtp.all(), 1)
	refused(s.sender.SendMessageWithResponse(t.Context(), &api.SendMessageParams{IdempotencyKey: key},
		api.InboxSendRequest{From: from, Subject: "Other"})).
		with(t, http.StatusConflict, "idempotency_conflict")

	for range 2 {
		ok(s.staff.RespondToMessageWithResponse(t.Context(), id, &api.RespondToMessageParams{IdempotencyKey: key},
			api.InboxRespondRequest{Body: "Done."})).in(t)
	}
	assert.Len(t, s.poll(id).Responses, 1)
}

func TestAWaitingPollEndsWithTheNextResponse(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.ask("Refund")
	assert.Empty(t,
		ok(s.sender.PollMessageWithResponse(t.Context(), id, &api.PollMessageParams{Wait: new(1)})).in(t).JSON200.Responses)
	first := s.respond(id, "Which order?")
	assert.Equal(t, "Which order?", s.awaitResponse(id))

	waiting := make(chan *api.InboxPoll)
	go func() {
		polled, err := s.sender.PollMessageWithResponse(t.Context(), id, &api.PollMessageParams{
			Wait: new(300), After: &first.ID,
		})
		assert.NoError(t, err)
		waiting <- polled.JSON200
	}()
	assert.Empty(t,
		ok(s.sender.PollMessageWithResponse(t.Context(), id, &api.PollMessageParams{Wait: new(1), After: &first.ID})).
			in(t).JSON200.Responses)
	second := s.respond(id, "Found it.")
	polled := <-waiting
	require.Len(t, polled.Responses, 1)
	assert.Equal(t, second.ID, polled.Responses[0].ID)
	assert.Equal(t, second.ID, s.poll(id).Response.ID)
	assert.Len(t, s.poll(id).Responses, 2)
	refused(s.sender.PollMessageWithResponse(t.Context(), id, &api.PollMessageParams{After: new("resp_none")})).
		with(t, http.StatusBadRequest, "after")
}

func TestASenderIsHeldToThePublishedRate(t *testing.T) {
	t.Parallel()
	s := newSite(t, config{"requests_per_minute": 1})
	assert.Equal(t, 1, ok(s.sender.GetDiscoveryWithResponse(t.Context(), nil)).in(t).JSON200.RateLimit.RequestsPerMinute)
	id := s.ask("Refund")
	limited := refused(s.sender.PollMessageWithResponse(t.Context(), id, nil)).
		with(t, http.StatusTooManyRequests, "rate_limited")
	assert.NotEmpty(t, limited.HTTPResponse.Header.Get("Retry-After"))
}

func TestARepeatedRequestGetsItsFirstAnswerAfterItsActionHasChanged(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	send := func(key string) harness.Reply {
		return s.Do(s.senderKeys.Token, http.MethodPost, "/.agent/inbox", `{"from":{"agent":"a"},"action":"billing"}`,
			"Idempotency-Key", key)
	}
	sent := harness.Decode[api.InboxReceipt](t, send("once"), http.StatusOK)
	respond := func() string {
		reply := s.Do(s.staffToken, http.MethodPost, "/.agent/inbox/"+sent.ID+"/respond",
			`{"structured_data":{"refunded":true}}`, "Idempotency-Key", "once")
		return harness.Decode[api.InboxResponseRecord](t, reply, http.StatusCreated).ID
	}
	response := respond()

	stricter := billing
	stricter.ResponseSchema = json.RawMessage(`{"required":["amount"]}`)
	s.putAction("billing", stricter)
	assert.Equal(t, response, respond())
	ok(s.staff.DeleteInboxActionWithResponse(t.Context(), "billing")).in(t)
	assert.Equal(t, sent, harness.Decode[api.InboxReceipt](t, send("once"), http.StatusOK))
	send("another").Refused(t, http.StatusBadRequest, "invalid_request")
}
