package inbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/gen/api"
)

func (s *site) askBilling() string {
	return s.send(api.InboxSendRequest{Action: "billing", Subject: "Charged twice"}).ID
}

func (s *site) followUp(id, text string) string {
	return s.send(api.InboxSendRequest{ReplyTo: id, Body: text}).ID
}

func TestFollowUpsToOneMessageAreAnsweredAndClosedTogether(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.askBilling()
	apart := quoteRequest
	apart.ReplyTo = first
	quote := s.send(apart).ID
	aboutQuote := s.followUp(quote, "In red.")
	one, two, newer := s.followUp(first, "One."), s.followUp(first, "Two."), s.followUp(first, "Three.")
	s.respond(two, "Refunded.")
	assert.Equal(t, []string{newer, aboutQuote, quote}, s.open())
	assert.Equal(t, []string{two, two}, []string{s.poll(first).AnsweredIn, s.poll(one).AnsweredIn})

	s.change(s.staff, first, `{"closed": false}`)
	s.change(s.staff, s.followUp(newer, "Thanks."), `{"closed": true}`)
	assert.Equal(t, []string{aboutQuote, quote, first}, s.open(), "what was reopened after an answer stays")
	s.change(s.staff, s.followUp(first, "That is all."), `{"closed": true}`)
	assert.Equal(t, []string{aboutQuote, quote}, s.open(), "unless it is followed up directly")
}

func TestAFollowUpWithParametersKeepsOnlyItselfOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.askBilling()
	withData := s.send(api.InboxSendRequest{ReplyTo: first, Parameters: quoteRequest.Parameters}).ID
	s.respond(s.followUp(first, "Any news?"), "Refunded.")
	assert.Equal(t, []string{withData}, s.open())
}

func TestAnAnswerAnywhereEarlierInAConversationIsAColleaguesAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	colleague := s.Client(s.Token("desk", api.ScopeInboxManage))
	careful := api.InboxRespondRequest{Body: "No refund.", IfUnanswered: true}
	for _, c := range []struct{ answered, second int }{{0, 2}, {1, 3}, {3, 1}, {2, 0}} {
		first := s.askBilling()
		next := s.followUp(first, "One.")
		ids := []string{first, next, s.followUp(next, "Two."), s.followUp(first, "Three.")}
		s.respond(ids[c.answered], "Refunded.")
		refused(colleague.RespondToMessageWithResponse(t.Context(), ids[c.second], nil, careful)).
			with(t, http.StatusConflict, "staff answered this")
	}
}

func TestTheWarningOfTwoAnswersHasTheOneToTheFollowUp(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	first := s.askBilling()
	s.respond(s.followUp(first, "Anyone?"), "It is refunded.")
	s.handIn(smtp.all()[0].reply("late@example.com", "We do not refund."))
	assert.Regexp(t, "(?s)It is refunded.*We do not refund", smtp.await("late@example.com", "More than one person").Text)
}

func TestARefusedMailIsNotAcceptedAfterAColleaguesAnswerIfAsked(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	id := s.askBilling()
	reply := s.handIn(smtp.all()[0].reply("home@example.org", "No refund.")).ID
	s.respond(id, "Refunded.")
	s.Do(s.OwnerToken, http.MethodPost, "/v1/inbox/replies/"+reply+"/accept?if_unanswered=true", "").
		Refused(t, http.StatusConflict, "already_answered")
	assert.Len(t, s.poll(id).Responses, 1)
}

func TestDeletingAFollowUpLeavesNothingPointingAtIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.askBilling()
	middle := s.followUp(first, "One.")
	last := s.followUp(middle, "Two.")
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), middle)).in(t)
	s.respond(last, "Refunded.")
	assert.Equal(t, last, s.poll(first).AnsweredIn)

	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), last)).in(t)
	assert.Empty(t, s.poll(first).AnsweredIn)
	assert.True(t, s.poll(first).Closed, "so its sender stops waiting")
}

func TestOverdueFollowUpsAreEscalatedOnceTheFirstMessageHasLeftTheQueue(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*site, string){
		"answered": func(s *site, id string) { s.respond(id, "Which card?") },
		"deleted":  func(s *site, id string) { ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), id)).in(s.t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			smtp := startSMTP(t)
			s := newSite(t, smtp.config())
			action := billing
			action.AnswerWithin, action.EscalateTo = "4 hours", "lead@example.org"
			s.putAction("billing", action)
			first := s.askBilling()
			s.followUp(first, "It was the Visa card.")
			last := s.followUp(first, "Is anyone there?")
			s.Clock.Advance(4*time.Hour + time.Minute)
			smtp.await("lead@example.org", "Charged twice")
			leave(s, first)

			s.Clock.Advance(time.Hour)
			again := smtp.await("lead@example.org", "Is anyone there?")
			assert.Contains(t, again.Text, "It was the Visa card.")
			s.handIn(again.reply("lead@example.org", "Refunded."))
			assert.Equal(t, "Refunded.", s.awaitResponse(last))
			assert.Empty(t, s.open())
		})
	}
}
