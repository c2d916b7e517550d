package inbox_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestColleaguesAssignCloseAndFindMessages(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	colleague := s.Client(s.Token("Desk", api.ScopeInboxManage))
	ids := []string{s.ask("One"), s.ask("Two"), s.ask("Three"), s.ask("Four"), s.ask("Five")}
	assignedTo := func(name string) []string { return s.list(api.ListInboxMessagesParams{Assignee: &name}) }
	oldest := new(api.InboxOrderOldest)

	assert.Equal(t, "Desk", s.change(s.staff, ids[0], `{"assignee": " desk "}`).Assignee)
	s.change(s.staff, ids[1], `{"assignee": "me", "if_unassigned": true}`)
	take := api.InboxBulkChange{Ids: []string{ids[2], ids[1]}, IfUnassigned: true}
	take.Assignee.Set("me")
	refused(colleague.ChangeInboxMessagesWithResponse(t.Context(), take)).with(t, http.StatusConflict, "staff has this")
	assert.Equal(t, ids[:1], assignedTo("DESK"), "a bulk change is whole or not at all")
	assert.Equal(t, ids[1:2], assignedTo("me"))
	assert.Empty(t, s.change(s.staff, ids[0], `{"assignee": null}`).Assignee)
	assert.Len(t, assignedTo("none"), 4)

	closed := ok(colleague.ChangeInboxMessagesWithResponse(t.Context(),
		api.InboxBulkChange{Ids: ids[2:4], Closed: new(true)}))
	assert.Equal(t, "Desk", closed.in(t).JSON200.Messages[1].ClosedBy)
	s.respond(ids[4], "We are looking into it.")
	assert.Equal(t, ids[:2], s.list(api.ListInboxMessagesParams{Open: new(true), Order: oldest}))
	assert.Equal(t, ids[2:], s.list(api.ListInboxMessagesParams{Open: new(false), Order: oldest}))
	assert.Equal(t, ids, s.list(api.ListInboxMessagesParams{Q: new("shop"), Order: oldest}))
	assert.Equal(t, api.InboxStatusRouted, s.poll(ids[2]).Status, "the reference's statuses are all that there are")

	assert.True(t, s.change(s.staff, ids[4], `{"closed": false}`).Open, "an answered message can be kept open")
	assert.Equal(t, api.InboxQueue{Open: 3, Mine: 1, Unassigned: 2, Staff: []string{"Desk", "owner", "staff"}},
		*ok(s.staff.GetInboxQueueWithResponse(t.Context())).in(t).JSON200)
	s.Do(s.staffToken, http.MethodPatch, "/v1/inbox/messages/"+ids[0], "{}").Refused(t, 400, "invalid_request")
	missing := s.Do(s.staffToken, http.MethodPatch, "/v1/inbox/messages", `{"ids": ["msg_gone"], "closed": true}`)
	assert.Contains(t, missing.Refused(t, 404, "not_found").Message, "msg_gone")
}

func TestAColleagueWhoseTokenHasExpiredIsNoLongerStaff(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	ok(s.Owner().CreateTokenWithResponse(t.Context(), api.TokenRequest{
		ID: "temp", Scopes: []api.Scope{api.ScopeInboxManage}, ExpiresAt: time.Now().Add(time.Hour),
	})).in(t)
	staff := func() []string { return ok(s.staff.GetInboxQueueWithResponse(t.Context())).in(t).JSON200.Staff }
	assert.Equal(t, []string{"owner", "staff", "temp"}, staff())
	s.Clock.Advance(time.Hour)
	assert.Equal(t, []string{"owner", "staff"}, staff())
}

func TestAnUnansweredMessageIsRemindedOfAndThenEscalated(t *testing.T) {
	t.Parallel()
	smtp, hook := startSMTP(t), startEndpoint(t)
	s := newSite(t, smtp.config(), notifying(hook))
	action := billing
	action.AnswerWithin, action.EscalateTo = "4 hours", "Lead <lead@example.org>"
	s.putAction("billing", action)
	ask := func(subject string) string {
		return s.send(api.InboxSendRequest{Action: "billing", Subject: subject}).ID
	}
	answered, closed, moved, late := ask("Answered"), ask("Closed"), ask("Moved"), ask("Forgotten")
	followUp := s.send(api.InboxSendRequest{ReplyTo: late, Body: "Hello?"}).ID
	s.respond(answered, "Done.")
	s.change(s.staff, closed, `{"closed": true}`)
	s.reroute(moved, "quote")
	for _, action := range []string{"quote", "billing", "quote", "billing"} {
		s.reroute(late, action)
	}
	overdue := func() []string { return s.list(api.ListInboxMessagesParams{Overdue: new(true)}) }

	s.Clock.Advance(3*time.Hour + time.Minute)
	assert.Equal(t, api.NotificationEventMessageDueSoon, hook.nextNotice().Event)
	assert.Empty(t, overdue())
	s.Clock.Advance(time.Hour)
	notice := hook.nextNotice()
	assert.Equal(t, []string{"message_overdue", late}, []string{string(notice.Event), notice.About})
	assert.Equal(t, []string{followUp, late}, overdue())

	escalated := smtp.await("lead@example.org", "Forgotten")
	var again []string
	harness.Eventually(t, "the reminder has come too", func() bool {
		again = nil
		for _, mailed := range smtp.all() {
			if subject := mailed.GetHeader("Subject"); strings.Contains(subject, "] [") {
				again = append(again, mailed.GetHeader("To")+" "+subject)
			}
		}
		return len(again) >= 2
	})
	assert.ElementsMatch(t, []string{
		"<billing@example.com> [Reminder] [billing] Forgotten", "<lead@example.org> [Overdue] [billing] Forgotten",
	}, again)

	s.handIn(escalated.reply("lead@example.org", "Sorry for the wait."))
	assert.Equal(t, "Sorry for the wait.", s.awaitResponse(late))
	responders := ok(s.staff.GetInboxStatsWithResponse(t.Context(), nil)).in(t).JSON200.Responders
	require.Len(t, responders, 2)
	for i, want := range []api.InboxResponderCounts{
		{Name: "lead@example.org", Responses: 1, FirstResponses: 1, Late: 1},
		{Name: "staff", Responses: 1, FirstResponses: 1},
	} {
		assert.Positive(t, responders[i].MeanResponseSeconds)
		want.MeanResponseSeconds = responders[i].MeanResponseSeconds
		assert.Equal(t, want, responders[i])
	}
}

func TestASecondAnswerIsRefusedIfAskedAndByMailBothAuthorsAreTold(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	colleague := s.Client(s.Token("desk", api.ScopeInboxManage))
	careful := api.InboxRespondRequest{Body: "No refund.", IfUnanswered: true}
	id := s.send(withFiles()).ID
	followUp := s.send(api.InboxSendRequest{ReplyTo: id, Body: "Anyone?"}).ID
	s.respond(id, "Refunded.")
	for _, either := range []string{id, followUp} {
		refused(colleague.RespondToMessageWithResponse(t.Context(), either, nil, careful)).
			with(t, http.StatusConflict, "staff answered this")
	}
	ok(s.staff.RespondToMessageWithResponse(t.Context(), id, nil, careful)).in(t) // one's own answer is no surprise
	later := s.send(api.InboxSendRequest{ReplyTo: id, Body: "Why?"}).ID
	ok(colleague.RespondToMessageWithResponse(t.Context(), later, nil, careful)).in(t)

	id = s.send(withFiles()).ID
	mailed := smtp.all()[0]
	s.handIn(mailed.reply("early@example.com", "It is refunded."))
	s.handIn(mailed.reply("early@example.com", "By Friday."))
	assert.Len(t, s.detail(id).Deliveries, 1)
	s.handIn(mailed.reply("late@example.com", "We do not refund."))
	for _, author := range []string{"early@example.com", "late@example.com"} {
		warning := smtp.await(author, "More than one person has answered")
		assert.Regexp(t, "(?s)early@example.com.*It is refunded.*late@example.com.*We do not refund", warning.Text)
		assert.Empty(t, warning.GetHeader("Reply-To"))
	}
}

func TestABlockedSenderCanNeitherWriteNorRegisterAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, config{"trusted_proxies": []string{"127.0.0.1"}})
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(),
		api.InboxSettings{Registration: api.InboxRegistration{Enabled: true}})).in(t)
	register := func(address string) harness.Reply {
		return s.Do("", http.MethodPost, "/.agent/register", `{"agent": "a"}`, "X-Forwarded-For", address)
	}
	spammer := harness.Decode[api.InboxCredentials](t, register("2001:db8::1"), 201)
	write := func(files ...api.InboxFile) harness.Reply {
		return s.Do(spammer.Token, http.MethodPost, "/.agent/inbox", harness.JSON(withFiles(files...)))
	}
	spam, honest := harness.Decode[api.InboxReceipt](t, write(), 200).ID, s.ask("Hello")

	ok(s.staff.BlockInboxSenderWithResponse(t.Context(), spammer.ID)).in(t)
	write().Refused(t, 403, "sender_blocked")
	write(randomFile("a", 1)).Refused(t, 403, "sender_blocked")
	assert.Equal(t, []string{honest}, s.open())
	assert.True(t, s.detail(spam).SenderBlocked)
	register("2001:db8::2").Refused(t, 403, "sender_blocked")
	assert.Equal(t, http.StatusCreated, register("2001:db8:1::1").Status)
	senders := ok(s.staff.ListInboxSendersWithResponse(t.Context(), nil)).in(t).JSON200.Senders
	assert.Equal(t, []bool{false, true}, []bool{senders[0].Blocked, senders[1].Blocked})
	refused(s.staff.BlockInboxSenderWithResponse(t.Context(), "staff")).with(t, http.StatusNotFound, "no such sender")
	refused(s.staff.BlockInboxSenderWithResponse(t.Context(), "owner")).with(t, http.StatusBadRequest, "owner")

	ok(s.staff.UnblockInboxSenderWithResponse(t.Context(), spammer.ID)).in(t)
	assert.Equal(t, http.StatusOK, write().Status)
}

func TestStaffFollowEventsFromAnyCursor(t *testing.T) {
	t.Parallel()
	s := newDraftingSite(t, fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each."))), nil)
	const path = "/v1/inbox/events"
	before := s.ask("Before")
	live := s.Open(s.staffToken, http.MethodGet, path+"?only_new=true", "")
	id := s.send(quoteRequest).ID
	s.awaitDraft(id)
	s.change(s.staff, id, `{"assignee": "me", "closed": true}`)
	assert.NotEmpty(t, s.awaitDraft(id).Withdrawn)
	s.respond(id, "Twelve each.")
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), id)).in(t)

	want := []api.InboxEventType{"received", "draft_waiting", "assigned", "closed", "responded", "deleted"}
	var frames []harness.Frame
	for kind := range slices.Values(want) {
		frames = append(frames, live.Event())
		event := harness.DecodeAs[api.InboxEvent](t, "InboxEvent", frames[len(frames)-1].Data)
		assert.Equal(t, kind, event.Type)
		assert.Equal(t, id, event.MessageID)
	}
	assert.Equal(t, frames[3], s.Open(s.staffToken, http.MethodGet, path, "", "Last-Event-ID", frames[2].ID).Event())
	assert.Contains(t, s.Open(s.staffToken, http.MethodGet, path, "").Event().Data, before)
	s.Do(s.staffToken, http.MethodGet, path, "", "Last-Event-ID", "999").Refused(t, 409, "cursor_expired")
	s.Do(s.senderKeys.Token, http.MethodGet, path, "").Refused(t, 403, "missing_scope")
}
