package inbox_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
)

// list follows the cursor to the end, and returns the ids.
func (s *site) list(params api.ListInboxMessagesParams) (ids []string) {
	s.t.Helper()
	params.Limit = new(2)
	for {
		page := ok(s.staff.ListInboxMessagesWithResponse(s.t.Context(), &params)).in(s.t).JSON200
		for _, message := range page.Messages {
			ids = append(ids, message.ID)
		}
		if params.Cursor = &page.NextCursor; page.NextCursor == "" {
			return ids
		}
	}
}

func TestMessagesAreFilteredSearchedAndPaged(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	a := s.send(api.InboxSendRequest{Subject: "Refund for the café order", ThreadID: "t"}).ID
	b := s.send(api.InboxSendRequest{
		Action: "quote", Parameters: json.RawMessage(`{"quantity":4,"colour":"t\u00fcrkis"}`),
		Priority: api.InboxPriorityHigh,
	}).ID
	c := s.send(api.InboxSendRequest{Subject: "Order refund", Body: "我想申请退款", ThreadID: "t"}).ID
	s.respond(a, "Answered before indexing.")
	require.Equal(t, []string{a}, s.list(api.ListInboxMessagesParams{Q: new("indexing")}))
	s.respond(c, "Answered afterwards.")
	middle := s.detail(b).Message.ReceivedAt

	for _, tried := range []struct {
		params api.ListInboxMessagesParams
		want   []string
	}{
		{api.ListInboxMessagesParams{}, []string{c, b, a}},
		{api.ListInboxMessagesParams{Status: new(api.InboxStatusRouted)}, []string{b}},
		{api.ListInboxMessagesParams{Action: new("billing")}, []string{c, a}},
		{api.ListInboxMessagesParams{Priority: new(api.InboxPriorityHigh)}, []string{b}},
		{api.ListInboxMessagesParams{Sender: new("shop"), ThreadID: new("t")}, []string{c, a}},
		{api.ListInboxMessagesParams{Sender: new("other")}, nil},
		{api.ListInboxMessagesParams{Since: &middle}, []string{c, b}},
		{api.ListInboxMessagesParams{Until: &middle}, []string{a}},
		{api.ListInboxMessagesParams{Q: new("shop-agent")}, []string{c, b, a}},
		{api.ListInboxMessagesParams{Q: new("refund"), Since: &middle, Action: new("billing")}, []string{c}},
	} {
		assert.Equal(t, tried.want, s.list(tried.params), "%+v", tried.params)
	}
	for words, want := range map[string][]string{
		"ORDER refund": {c, a}, `"order refund"`: {c}, "cafe": {a}, "türkis": {b}, "退款": {c}, "款退": nil,
		"answ*": {c, a}, "afterwards": {c},
		`refund OR quantity`: nil, `"refund`: {c, a}, `* ( -`: nil, `words:refund NEAR/`: nil,
	} {
		assert.Equal(t, want, s.list(api.ListInboxMessagesParams{Q: &words}), words)
	}
}

func TestARerouteTeachesTheClassifierAtOnceAndMovesTheCounts(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.ask("Dunning letter received")
	s.ask("Refund")
	s.respond(id, "Sorry.")
	require.Equal(t, "general", s.classify("Another dunning letter").Action)

	detail := ok(s.staff.RerouteInboxMessageWithResponse(t.Context(), id, api.InboxRerouteRequest{Action: "billing"})).
		in(t).JSON200
	assert.Equal(t, api.InboxMethodManual, detail.Message.Method)
	assert.Equal(t, api.InboxStatusResponded, detail.Message.Status)
	assert.Equal(t, "billing", s.classify("Another dunning letter").Action)
	stats := ok(s.staff.GetInboxStatsWithResponse(t.Context(), nil)).in(t).JSON200
	require.Len(t, stats.Actions, 1)
	assert.Equal(t, api.InboxCounts{
		Action: "billing", Received: 2, Responded: 1, MeanResponseSeconds: stats.Total.MeanResponseSeconds,
	}, stats.Actions[0])
	assert.Positive(t, stats.Total.MeanResponseSeconds)

	s.Restart()
	assert.Equal(t, "billing", s.classify("Another dunning letter").Action)
	detail = ok(s.staff.RerouteInboxMessageWithResponse(t.Context(), id, api.InboxRerouteRequest{
		Action: "quote", Teach: new(false),
	})).in(t).JSON200
	assert.False(t, detail.Reroutes[0].Taught)
	assert.Equal(t, "general", s.classify("Another dunning letter").Action)
	refused(s.staff.RerouteInboxMessageWithResponse(t.Context(), id, api.InboxRerouteRequest{Action: "none"})).
		with(t, http.StatusBadRequest, "action")
}

func TestAnActionThatCannotWorkIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	for words, change := range map[string]func(*api.InboxActionRequest){
		"email":           func(a *api.InboxActionRequest) { a.Email = "a@example.com\r\nBcc: b@example.com" },
		"repliers":        func(a *api.InboxActionRequest) { a.Repliers = []string{"example.com"} },
		"parameters":      func(a *api.InboxActionRequest) { a.Parameters = json.RawMessage(`{"type":"thing"}`) },
		"response_schema": func(a *api.InboxActionRequest) { a.ResponseSchema = json.RawMessage(`{"$ref":"other.json"}`) },
	} {
		action := billing
		change(&action)
		refused(s.staff.PutInboxActionWithResponse(t.Context(), "new", action)).with(t, http.StatusBadRequest, words)
	}
	refused(s.staff.PutInboxActionWithResponse(t.Context(), "General", billing)).
		with(t, http.StatusBadRequest, "default_email")
	refused(s.staff.PutInboxActionWithResponse(t.Context(), "Billing", billing)).with(t, http.StatusConflict, "letter case")
	refused(s.staff.GetInboxActionWithResponse(t.Context(), "new")).with(t, http.StatusNotFound, "no such action")
	refused(s.staff.DeleteInboxActionWithResponse(t.Context(), "new")).with(t, http.StatusNotFound, "no such action")
	assert.Len(t, ok(s.staff.ListInboxActionsWithResponse(t.Context())).in(t).JSON200.Actions, 2)
	assert.Equal(t, "hello@example.com", ok(s.staff.GetInboxSettingsWithResponse(t.Context())).in(t).JSON200.DefaultEmail)
}

func TestARerouteKeepsTheAutomaticReplyThatWasSent(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.send(api.InboxSendRequest{Action: "billing"}).ID
	assert.Equal(t, billing.AutoReply, s.reroute(id, "quote").AutoReply)
	assert.Equal(t, &billing.AutoReply, s.poll(id).AutoReply)
	assert.Empty(t, s.reroute(s.send(api.InboxSendRequest{Action: "general"}).ID, "billing").AutoReply)
}
