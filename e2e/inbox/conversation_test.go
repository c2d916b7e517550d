package inbox_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

// pdfOf returns a PDF that ends in every byte that there is, and in what mail servers like to change.
func pdfOf(text string) []byte {
	content := fakemodel.PDF(text)
	for value := range 256 {
		content = append(content, byte(value))
	}
	return append(content, "\r\n.\r\nFrom \n\r"...)
}

func (s *site) download(token string, file api.InboxAttachment) harness.Reply {
	s.t.Helper()
	return s.Do(token, http.MethodGet, strings.TrimPrefix(file.URL, s.URL), "")
}

func (s *site) change(client *harness.Client, id, change string) api.InboxMessageSummary {
	s.t.Helper()
	changed := ok(client.ChangeInboxMessageWithBodyWithResponse(s.t.Context(), id, "application/json",
		strings.NewReader(change)))
	return changed.in(s.t).JSON200.Message
}

func (s *site) open() []string { return s.list(api.ListInboxMessagesParams{Open: new(true)}) }

func TestAConversationOfThreeTurnsCarriesAPDFEachWayByMail(t *testing.T) {
	t.Parallel()
	smtp, box := startSMTP(t), startIMAP(t)
	s := newSite(t, merge(smtp.config(), box.config()))
	turns := []struct{ asked, answered string }{
		{"Order 1042 is on the statement twice.", "Which card?"},
		{"The one ending in 4242.", "Please sign this form."},
		{"Here it is, signed.", "Refunded, and here is the receipt."},
	}
	var previous, previousMail string
	for i, turn := range turns {
		sent, returned := pdfOf(turn.asked), pdfOf(turn.answered)
		request := api.InboxSendRequest{
			Body: turn.asked, ReplyTo: previous, Attachments: []api.InboxFile{{Name: "relevé.pdf", Data: sent}},
		}
		if i == 0 {
			request.Action, request.Subject = "billing", "Charged twice"
		}
		receipt := s.send(request)
		assert.Equal(t, "billing", receipt.Action)

		mailed := smtp.all()[0]
		assert.Equal(t, "<billing@example.com>", mailed.GetHeader("To"))
		assert.Equal(t, "[billing] Charged twice", mailed.GetHeader("Subject"))
		assert.Equal(t, previousMail, mailed.GetHeader("In-Reply-To"))
		require.Len(t, mailed.Attachments, 1)
		assert.Equal(t, "relevé.pdf", mailed.Attachments[0].FileName)
		assert.Equal(t, "application/pdf", mailed.Attachments[0].ContentType)
		assert.Equal(t, sent, mailed.Attachments[0].Content)
		for _, earlier := range turns[:i] {
			for _, form := range []string{mailed.Text, mailed.HTML} {
				assert.Contains(t, form, earlier.asked)
				assert.Contains(t, form, earlier.answered)
			}
		}
		assert.NotContains(t, mailed.raw, "Seems honest")

		note := api.InboxNoteRequest{Text: "Seems honest."}
		ok(s.staff.AddInboxNoteWithResponse(t.Context(), receipt.ID, nil, note)).in(t)
		box.Put(mailtest.Reply(t, mailed.raw, "clerk@example.com", turn.answered, map[string][]byte{"form.pdf": returned}))
		assert.Equal(t, turn.answered, s.awaitResponse(receipt.ID), "nothing of the earlier turns is quoted")
		polled := s.poll(receipt.ID)
		require.Len(t, polled.Response.Attachments, 1, "the logo is no attachment")
		assert.Equal(t, "form.pdf", polled.Response.Attachments[0].Name)
		assert.Equal(t, string(returned), s.download(s.senderKeys.Token, polled.Response.Attachments[0]).Body)
		assert.NotRegexp(t, "Seems honest|clerk@", harness.JSON(polled))
		previous, previousMail = receipt.ID, mailed.GetHeader("Message-ID")
	}

	var kinds []api.InboxTurnKind
	for _, turn := range ok(s.staff.GetInboxConversationWithResponse(t.Context(), previous)).in(t).JSON200.Turns {
		kinds = append(kinds, turn.Kind)
	}
	assert.Equal(t, slices.Repeat([]api.InboxTurnKind{"message", "note", "response"}, 3), kinds)
	assert.Empty(t, s.open())
}

func TestAnUnquotedCopyOfTheEarlierTurnsDoesNotReachTheSender(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.send(api.InboxSendRequest{Action: "billing", Subject: "Charged twice"}).ID
	s.handIn(rawMail("Which card was it, please?", "From: clerk@example.com", s.replyAddress(first)))
	second := s.send(api.InboxSendRequest{ReplyTo: first, Body: "The Visa card."}).ID
	copied := ok(s.staff.GetInboxLetterWithResponse(t.Context(), second)).in(t).JSON200.Text
	require.Contains(t, copied, "Answer from clerk@example.com")
	reply := s.handIn(rawMail("Refunded.\n\nFrom: Inbox\nSent: Monday\nTo: Billing\nSubject: Charged twice\n\n"+copied,
		"From: clerk@example.com", s.replyAddress(second)))
	assert.Equal(t, "Refunded.", reply.Body)
}

func TestALaterMessageKeepsItsActionAndAssigneeUnlessItNamesAnother(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.send(api.InboxSendRequest{Subject: "Zebra", ThreadID: "t", Priority: api.InboxPriorityHigh}).ID
	s.reroute(first, "billing")
	s.change(s.staff, first, `{"assignee": "me", "closed": true}`)
	assert.True(t, s.poll(first).Closed)
	assert.Empty(t, s.open())

	second := s.detail(s.send(api.InboxSendRequest{ThreadID: "t", Body: "I would like a price quote"}).ID).Message
	assert.Equal(t, []string{"billing", "staff", "Zebra", "high"},
		[]string{second.Action, second.Assignee, second.Subject, string(second.Priority)})
	assert.Equal(t, []string{second.ID}, s.open())

	other := quoteRequest
	other.ThreadID = "t"
	third := s.detail(s.send(other).ID).Message
	assert.Equal(t, []string{"quote", ""}, []string{third.Action, third.Assignee})
	assert.Equal(t, "quote", s.send(api.InboxSendRequest{ThreadID: "t", Action: "quote", Body: "In red."}).Action)
	assert.Equal(t, "billing", s.send(api.InboxSendRequest{ReplyTo: first, Body: "And my refund?"}).Action)

	rival := s.Client(s.Token("rival", api.ScopeInboxSend))
	for words, c := range map[string]struct {
		client  *harness.Client
		request api.InboxSendRequest
	}{
		"has no message with that id":  {rival, api.InboxSendRequest{ReplyTo: first, Body: "Me too."}},
		"needs an action or a subject": {rival, api.InboxSendRequest{ThreadID: "t", Body: "Me too."}},
		"Leave one of the two out":     {s.sender, api.InboxSendRequest{ReplyTo: first, ThreadID: "u", Body: "Hm."}},
		"needs a body":                 {s.sender, api.InboxSendRequest{ReplyTo: first}},
	} {
		c.request.From = from
		refused(c.client.SendMessageWithResponse(t.Context(), nil, c.request)).with(t, http.StatusBadRequest, words)
	}
}

func TestARefusedReplyStartsNoThread(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.send(quoteRequest).ID
	empty := api.InboxSendRequest{From: from, ReplyTo: first, ThreadID: "mistake"}
	refused(s.sender.SendMessageWithResponse(t.Context(), nil, empty)).with(t, http.StatusBadRequest, "needs a body")
	assert.Empty(t, s.detail(first).Message.ThreadID)

	second := s.send(api.InboxSendRequest{ReplyTo: first, ThreadID: "meant", Body: "In red."}).ID
	assert.Equal(t, "meant", s.detail(first).Message.ThreadID)
	assert.Equal(t, "meant", s.detail(second).Message.ThreadID)
}

func TestAnsweringAFollowUpAnswersWhatItFollowsButNoRequestWithParameters(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	request := quoteRequest
	request.ThreadID = "t"
	apart := s.send(request).ID
	followed := s.send(api.InboxSendRequest{ThreadID: "t", Body: "In red, please."}).ID
	followUp := s.send(api.InboxSendRequest{ThreadID: "t", Body: "Or blue."}).ID
	s.respond(followUp, "Ten each.")
	assert.Equal(t, []string{apart}, s.open())
	polled := s.poll(followed)
	assert.Equal(t, followUp, polled.AnsweredIn)
	assert.False(t, polled.Closed)
}

func TestARerouteTakesOpenFollowUpsAlongAndFreesThemForTheirNewDesk(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	first := s.send(api.InboxSendRequest{Subject: "Zebra", ThreadID: "t"}).ID
	followUp := s.send(api.InboxSendRequest{ThreadID: "t", Body: "It is about my invoice."}).ID
	s.change(s.staff, first, `{"assignee": "me"}`)
	assert.Equal(t, "staff", s.reroute(first, "general").Message.Assignee, "confirming its action takes it from nobody")

	s.reroute(first, "billing")
	smtp.await("billing@example.com", "It is about my invoice.")
	next := s.send(api.InboxSendRequest{ThreadID: "t", Body: "Any news?"}).ID
	assert.Equal(t, []string{next, followUp, first},
		s.list(api.ListInboxMessagesParams{Action: new("billing"), Assignee: new("none")}))

	assert.Equal(t, "quote", s.reroute(next, "quote").Message.Action)
	assert.Equal(t, "billing", s.detail(followUp).Message.Action, "an earlier message stays where it is")
}
