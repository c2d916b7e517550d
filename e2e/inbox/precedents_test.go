package inbox_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// answered returns a response to a new message about billing.
func (s *site) answered(subject, answer string) api.InboxResponseRecord {
	s.t.Helper()
	return s.respond(s.send(api.InboxSendRequest{Action: "billing", Subject: subject}).ID, answer)
}

func (s *site) reuse(response api.InboxResponseRecord, text *string) {
	s.t.Helper()
	ok(s.staff.PutInboxPrecedentWithResponse(s.t.Context(), response.ID, api.InboxPrecedentRequest{Text: text})).in(s.t)
}

func (s *site) precedentsFor(subject string) (texts []string) {
	s.t.Helper()
	found := ok(s.staff.FindInboxPrecedentsWithResponse(s.t.Context(), s.ask(subject))).in(s.t).JSON200
	for _, precedent := range found.Precedents {
		texts = append(texts, precedent.Text)
	}
	return texts
}

func TestAHandlerSeesOnlyTheTextThatStaffApprovedForReuse(t *testing.T) {
	t.Parallel()
	echo := func(request *fakemodel.Request) fakemodel.Reply { return fakemodel.Say(request.Last().Text()) }
	s := newDraftingSite(t, fakemodel.New(t, echo), nil)
	prompt := func() string {
		return s.awaitDraft(s.send(api.InboxSendRequest{
			Action: "quote", Subject: "Bulk discount on lanterns?", Parameters: quoteRequest.Parameters,
		}).ID).Body
	}
	private := s.answered("Bulk discount on lanterns for account 4411", "Account 4411 gets 30% off.")
	scrubbed := s.answered("Is there a bulk discount on lanterns? I am customer 7702", "Customer 7702: 10% from 50 on.")
	unrelated := s.answered("When do you open on Sundays?", "At noon.")
	s.reuse(unrelated, nil)
	assert.NotContains(t, prompt(), "our_answers")

	s.reuse(scrubbed, new("It is 10% from 50 on."))
	assert.JSONEq(t, `{"agent": "shop-agent", "subject": "Bulk discount on lanterns?", "parameters": {"quantity": 4},
		"our_answers_to_similar_messages": ["It is 10% from 50 on."]}`, prompt())

	ok(s.staff.DeleteInboxPrecedentWithResponse(t.Context(), scrubbed.ID)).in(t)
	assert.NotContains(t, prompt(), "our_answers")

	s.reuse(private, nil)
	require.Contains(t, prompt(), "30% off")
	ok(s.staff.DeleteInboxMessageWithResponse(t.Context(), private.MessageID)).in(t)
	assert.NotContains(t, prompt(), "our_answers")
	left := ok(s.staff.ListInboxPrecedentsWithResponse(t.Context(), nil)).in(t).JSON200.Precedents
	require.Len(t, left, 1)
	assert.Equal(t, "staff", left[0].ApprovedBy)

	path := "/v1/inbox/precedents/" + unrelated.ID
	s.Do(s.senderKeys.Token, http.MethodPut, path, "").Refused(t, http.StatusForbidden, "missing_scope")
	s.Do(s.staffToken, http.MethodPut, path, `{"text": " "}`).Refused(t, http.StatusBadRequest, "invalid_request")
	s.Do(s.staffToken, http.MethodPut, path+"x", "").Refused(t, http.StatusNotFound, "not_found")
}

func TestPrecedentsAreFoundByMeaningAndAreFew(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.reuse(s.answered("Parcel", "It is on its way."), nil)
	for _, answer := range []string{"1", "2", "3", "4", "4"} {
		s.reuse(s.answered("Price", answer), nil)
	}
	assert.Equal(t, []string{"4", "3", "2"}, s.precedentsFor("Price"))
	require.Empty(t, s.precedentsFor("Consignment"))
	s.installEncoder()
	harness.Eventually(t, "the precedents are encoded", func() bool { return len(s.precedentsFor("Consignment")) > 0 })
	assert.Equal(t, []string{"It is on its way."}, s.precedentsFor("Consignment"))
}

func TestEachActionCountsItsUneditedDrafts(t *testing.T) {
	t.Parallel()
	s := newDraftingSite(t, fakemodel.New(t, fakemodel.Always(fakemodel.Say("Ten each.\nThanks."))), nil)
	draft := func() string { return s.awaitDraft(s.send(quoteRequest).ID).ID }
	for _, body := range []*string{nil, new("Ten each.\r\nThanks.\r\n"), new("Twelve each.")} {
		ok(s.staff.ApproveInboxDraftWithResponse(t.Context(), draft(), api.InboxDraftEdit{Body: body})).in(t)
	}
	ok(s.staff.RejectInboxDraftWithResponse(t.Context(), draft())).in(t)
	draft()
	stats := ok(s.staff.GetInboxStatsWithResponse(t.Context(), &api.GetInboxStatsParams{Days: new(2)})).in(t).JSON200
	assert.Equal(t, []api.InboxDraftOutcomes{{Action: "quote", Unedited: 2, Edited: 1, Unused: 1}}, stats.Drafts)
}
