package inbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
)

func TestASendersTextStaysTextInTheMail(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	const hostile = "=?utf-8?q?=0D=0A?=<script>x</script>\r\nBcc: thief@example.org\r\n.\r\nX-Evil: \"1\u2028<img src=x>"
	object, err := json.Marshal(map[string]any{hostile: hostile, "list": []any{map[string]string{hostile: hostile}}})
	require.NoError(t, err)
	sent := s.send(api.InboxSendRequest{
		From: api.InboxFrom{Agent: hostile, OnBehalfOf: hostile}, Action: "billing",
		Subject: hostile, Body: hostile, ThreadID: hostile, Parameters: object, Metadata: object,
	})

	mailed := smtp.await("billing@example.com", sent.ID)
	assert.Equal(t, []string{"billing@example.com"}, smtp.Mails()[0].Recipients)
	assert.Empty(t, mailed.GetHeader("Bcc"))
	assert.Empty(t, mailed.GetHeader("X-Evil"))
	assert.Contains(t, mailed.GetHeader("Subject"), "<script>x</script> Bcc: thief@example.org")
	assert.NotContains(t, mailed.GetHeader("Subject")+mailed.GetHeader("From"), "\n")
	senders, err := mailed.AddressList("From")
	require.NoError(t, err)
	require.Len(t, senders, 1)
	assert.Equal(t, "inbox@example.com", senders[0].Address)
	assert.NotContains(t, mailed.HTML, "<script")
	assert.NotContains(t, mailed.HTML, "<img")
	assert.Equal(t, 13, strings.Count(mailed.HTML, "&lt;script&gt;"), "every field is shown")
}

func TestMailShowsPriorityAndThreadsBySender(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	message := api.InboxSendRequest{From: from, Action: "billing", Subject: "Größe", ThreadID: "t1",
		Priority:   api.InboxPriorityUrgent,
		Parameters: json.RawMessage(`{"order":9007199254740993,"items":[{"price":1.10}]}`)}
	first := smtp.await("billing", s.send(message).ID)
	assert.Equal(t, "[URGENT] [billing] Größe", first.GetHeader("Subject"))
	assert.Equal(t, "1", first.GetHeader("X-Priority"))
	assert.Regexp(t, `order: 9007199254740993\s+items.1.price: 1.10`, first.Text)

	secondID := s.send(message).ID
	second := smtp.await("billing", secondID)
	assert.Equal(t, first.GetHeader("Message-ID"), second.GetHeader("In-Reply-To"))
	assert.Len(t, s.detail(secondID).Thread, 2)
	stranger := ok(s.Client(s.Token("other", api.ScopeInboxSend)).SendMessageWithResponse(t.Context(), nil, message)).
		in(t).JSON200
	assert.Empty(t, smtp.await("billing", stranger.ID).GetHeader("In-Reply-To"))

	byReferences := s.handIn(rawMail("Yes.", "From: billing@example.com", "To: inbox@example.com",
		"In-Reply-To: <replaced@mailer.example>",
		"References: "+second.GetHeader("References")+" <replaced@mailer.example>"))
	assert.Equal(t, secondID, byReferences.MessageID)
}

func TestATokenInAReferenceCountsOnlyInADirectAnswerToTheInbox(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	id := s.ask("Refund")
	mailed := smtp.await("billing", id)
	ours, staff, inbox := mailed.GetHeader("Message-ID"), "From: boss@example.com", "To: inbox@example.com"
	const forward = "<forward@example.com>"

	for _, c := range []struct {
		words   string
		headers []string
	}{
		{
			"another mail",
			[]string{inbox, "Subject: Re: Fwd: Refund", "In-Reply-To: " + forward, "References: " + ours + " " + forward},
		},
		{"another mail", []string{inbox, "References: " + ours + " " + forward}},
		{"another mail", []string{inbox, "In-Reply-To: " + forward, "References: " + ours}},
		{"not addressed", []string{"To: billing@example.com", "In-Reply-To: " + ours}},
	} {
		kept := s.handIn(rawMail(fmt.Sprint("Stall them. ", len(s.detail(id).Replies)), append(c.headers, staff)...))
		assert.Equal(t, api.InboxReplyReasonNotAReply, kept.Reason, c.headers)
		assert.Contains(t, kept.Detail, c.words)
		assert.Equal(t, id, kept.MessageID)
	}
	assert.Nil(t, s.poll(id).Response)

	for text, headers := range map[string][]string{
		"By In-Reply-To.":        {inbox, "In-Reply-To: " + ours},
		"By the last reference.": {inbox, "References: " + forward + " " + ours},
		"By the reply address.":  {"To: " + mailed.replyTo(), "References: " + ours + " " + forward},
	} {
		require.Equal(t, api.InboxReplyStatusAccepted, s.handIn(rawMail(text, append(headers, staff)...)).Status, text)
		assert.Equal(t, text, s.awaitResponse(id))
	}
}

func TestAReplyCountsOnlyFromAPersonWithTheTokenAndTheRight(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())
	id := s.ask("Refund")
	mailed := smtp.await("billing", id)
	to, staff := "To: "+mailed.replyTo(), "From: accounts@example.com"
	guessed := "To: inbox+" + strings.TrimPrefix(id, "msg_") + strings.Repeat("a", 16) + "@example.com"
	for reason, raw := range map[api.InboxReplyReason]string{
		api.InboxReplyReasonNoToken:   rawMail("Guess.", staff, guessed),
		api.InboxReplyReasonOwnMail:   mailed.raw,
		api.InboxReplyReasonAutomatic: rawMail("I am away.", staff, to, "Auto-Submitted: auto-replied"),
		api.InboxReplyReasonNotAReply: rawMail("Look at this.", staff, "To: inbox@example.com", "Subject: Fwd: Refund",
			"References: "+mailed.GetHeader("Message-ID")),
		api.InboxReplyReasonForged: rawMail("Trust me.", staff, to,
			"Authentication-Results: mx.example.com; dmarc=fail"),
		api.InboxReplyReasonNotAllowed: rawMail("From home.", `From: "billing@example.com" <home@example.org>`, to),
		api.InboxReplyReasonEmpty:      mailed.reply("billing@example.com", ""),
		api.InboxReplyReasonTooLong:    rawMail(strings.Repeat("Words.\n", 8000), staff, to),
	} {
		assert.Equal(t, reason, s.handIn(raw).Reason)
	}
	assert.Nil(t, s.poll(id).Response)
	kept := ok(s.staff.ListInboxRepliesWithResponse(t.Context(), &api.ListInboxRepliesParams{
		Status: new(api.InboxReplyStatusRefused),
	})).in(t).JSON200
	assert.Len(t, kept.Replies, 8)

	again := s.handIn(rawMail("From home, again.", "From: home@example.org", to))
	notice := smtp.await("home@example.org", "not allowed")
	assert.NotContains(t, strings.ToLower(notice.raw), mailed.replyTo()[len("inbox+")+24:][:16])
	assert.Len(t, s.detail(id).Deliveries, 4, "the message, and one notice for each of three people")

	shouted := rawMail("<p>Gr\xfc\xdfe</p>", staff, "To: "+strings.ToUpper(mailed.replyTo()),
		"Content-Type: text/html; charset=iso-8859-1")
	once := s.handIn(shouted)
	assert.Equal(t, once, s.handIn(shouted))
	assert.Equal(t, "Grüße", s.awaitResponse(id))
	ok(s.staff.AcceptInboxReplyWithResponse(t.Context(), again.ID)).in(t)
	assert.Equal(t, "From home, again.", s.awaitResponse(id))
	assert.Len(t, s.poll(id).Responses, 2)
	refused(s.staff.ReceiveInboxMailWithBodyWithResponse(t.Context(), "message/rfc822", strings.NewReader("hello"))).
		with(t, http.StatusBadRequest, "whole mail")
}

func TestWhoMayReplyFollowsTheAction(t *testing.T) {
	t.Parallel()
	s := newSite(t, config{"reply_address": "inbox@example.com"})
	for _, c := range []struct {
		email           string
		repliers        []string
		allowed, others []string
	}{
		{"team@example.com", nil, []string{"Anyone@Example.com"}, []string{"a@sub.example.com", "a@notexample.com"}},
		{"team@gmail.com", nil, []string{"team@gmail.com"}, []string{"anyone@gmail.com"}},
		{
			"team@example.com", []string{"@Example.org", "one@example.net"},
			[]string{"a@example.org", "one@example.net", "team@example.com"}, []string{"a@example.com", "two@example.net"},
		},
	} {
		s.putAction("help", api.InboxActionRequest{Description: "Help", Email: c.email, Repliers: c.repliers})
		to := "To: " +
			ok(s.staff.GetInboxLetterWithResponse(t.Context(), s.send(api.InboxSendRequest{Action: "help"}).ID)).
				in(t).JSON200.ReplyTo
		for _, author := range c.allowed {
			assert.Equal(t, api.InboxReplyStatusAccepted, s.handIn(rawMail("Yes.", "From: "+author, to)).Status, author)
		}
		for _, author := range c.others {
			assert.Equal(t, api.InboxReplyReasonNotAllowed, s.handIn(rawMail("Yes.", "From: "+author, to)).Reason, author)
		}
	}
}

func TestATeamsOwnMailboxIsReadAndLeftAsItWas(t *testing.T) {
	t.Parallel()
	smtp, box := startSMTP(t), startIMAP(t)
	box.Put(rawMail("Private.", "From: friend@example.org", "To: inbox@example.com"))
	s := newSite(t, merge(smtp.config(), box.config()))
	id := s.ask("Refund")
	mailed := smtp.await("billing", id)
	box.Put(mailed.raw)
	box.Put("not a mail")
	box.Put(rawMail("Between us: stall them.", "From: billing@example.com", "To: boss@example.com",
		"References: "+mailed.GetHeader("Message-ID")))
	first := mailed.reply("billing@example.com", "Which order?")
	box.Put(first)
	assert.Equal(t, "Which order?", s.awaitResponse(id))
	status, err := box.Status("INBOX", &imap.StatusOptions{NumUnseen: true})
	require.NoError(t, err)
	assert.EqualValues(t, 5, *status.NumUnseen)

	// While the server is away, the folder is rebuilt with new numbers.
	s.Stop()
	require.NoError(t, box.Delete("INBOX"))
	require.NoError(t, box.Create("INBOX", nil))
	box.Put(first)
	box.Put(mailed.reply("billing@example.com", "Found it."))
	s.Restart()
	detail := s.awaitDetail(id, "the second reply is read", func(d api.InboxMessageDetail) bool {
		return len(d.Responses) > 1
	})
	assert.Equal(t, "Found it.", *detail.Responses[1].Body)
	kept := ok(s.staff.ListInboxRepliesWithResponse(t.Context(), nil)).in(t).JSON200.Replies
	require.Len(t, kept, 3)
	assert.Equal(t, api.InboxReplyReasonNotAReply, kept[2].Reason)
}

func TestMailThatBouncesOrIsRefusedFailsAndIsTold(t *testing.T) {
	t.Parallel()
	smtp, box := startSMTP(t), startIMAP(t)
	smtp.knowOnly("billing@example.com", "admin@example.com")
	s := newSite(t, merge(smtp.config(), box.config()), config{"notify": config{"email": "admin@example.com"}})
	turnedDown := refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{
		From: from, Action: "general",
	})).with(t, http.StatusBadGateway, "failed").JSON502

	id := s.ask("Refund")
	box.Put(rawMail("--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\nAction: failed\nDiagnostic-Code: "+
		"smtp; 552 mailbox full\n"+
		"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: "+smtp.await("billing", id).GetHeader("Message-ID")+"\n--b--",
		"From: postmaster@example.com", "To: inbox@example.com",
		"Content-Type: multipart/report; report-type=delivery-status; boundary=b"))
	assert.Contains(t, smtp.await("admin@example.com", id).Text, "552 mailbox full")
	assert.Equal(t, api.InboxStatusFailed, s.poll(id).Status)
	ok(s.staff.ReplayInboxDeliveryWithResponse(t.Context(), s.detail(id).Deliveries[0].ID)).in(t)
	s.awaitDetail(id, "the mail has gone again", func(d api.InboxMessageDetail) bool {
		return d.Message.Status == api.InboxStatusRouted
	})

	s.awaitRetries(turnedDown.ID, "the mail gives up", func(d api.InboxMessageDetail) bool {
		return d.Deliveries[0].Status == api.InboxDeliveryStatusFailed
	})
	smtp.await("admin@example.com", turnedDown.ID)
	assert.Len(t, s.detail(turnedDown.ID).Deliveries[0].Tries, 3)
	ok(s.staff.RerouteInboxMessageWithResponse(t.Context(), turnedDown.ID, api.InboxRerouteRequest{Action: "billing"})).in(t)
	smtp.await("billing@example.com", turnedDown.ID)
	assert.Equal(t, api.InboxDeliveryStatusCanceled, s.detail(turnedDown.ID).Deliveries[0].Status)
}

func TestAReplayedMailGoesToTheAddressThatItsActionHasNow(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	smtp.knowOnly("billing@example.com")
	s := newSite(t, smtp.config())
	s.putAction("help", api.InboxActionRequest{Description: "Help", Email: "biling@example.org"})
	id := refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{From: from, Action: "help"})).
		with(t, http.StatusBadGateway, "failed").JSON502.ID

	s.putAction("help", api.InboxActionRequest{Description: "Help", Email: "billing@example.com"})
	ok(s.staff.ReplayInboxDeliveryWithResponse(t.Context(), s.detail(id).Deliveries[0].ID)).in(t)
	mailed := smtp.await("billing@example.com", id)
	assert.Equal(t, "billing@example.com", *s.poll(id).RoutedTo)
	assert.Equal(t, api.InboxReplyStatusAccepted, s.handIn(mailed.reply("billing@example.com", "Got it.")).Status)
}
