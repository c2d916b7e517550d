package inbox_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAMessageGoesThereAndBackAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config())

	found := ok(s.Client("").GetDiscoveryWithResponse(t.Context(), nil)).in(t).JSON200
	assert.Equal(t, s.URL+"/.agent/inbox", found.MessageEndpoint)
	structured := s.send(api.InboxSendRequest{
		Action: found.Actions[1].Name, Parameters: json.RawMessage(`{"quantity": 40}`),
	})
	freeForm := s.send(api.InboxSendRequest{Subject: "Wrong amount on my invoice"})
	offTopic := s.send(api.InboxSendRequest{Subject: "Do penguins have knees?"})
	assert.Equal(t, []string{"quote", "billing", "general"}, []string{structured.Action, freeForm.Action, offTopic.Action})
	assert.Equal(t, billing.AutoReply, *freeForm.AutoReply)
	assert.Nil(t, structured.AutoReply)
	assert.Contains(t, smtp.await("sales@example.com", structured.ID).Text, "quantity: 40")
	smtp.await("billing@example.com", "Wrong amount on my invoice")
	smtp.await("hello@example.com", "penguins")

	response := ok(s.Client(s.Token("crm", api.ScopeInboxRespond)).
		RespondToMessageWithResponse(t.Context(), freeForm.ID, nil,
			api.InboxRespondRequest{StructuredData: json.RawMessage(`{"refunded":true}`)})).in(t).JSON201
	assert.Equal(t, api.InboxResponseStatusPending, response.Status)
	assert.Equal(t, "api", response.RespondedBy)

	s.Restart()
	polled := s.poll(freeForm.ID)
	assert.Equal(t, api.InboxStatusResponded, polled.Status)
	assert.Equal(t, "billing@example.com", *polled.RoutedTo)
	assert.Equal(t, api.InboxAnswer{
		ID: response.ID, StructuredData: response.StructuredData, RespondedAt: response.CreatedAt,
	}, *polled.Response)
	assert.Equal(t, api.InboxStatusRouted, s.poll(structured.ID).Status)
	assert.Equal(t, found, ok(s.Client("").GetDiscoveryWithResponse(t.Context(), nil)).in(t).JSON200)
	assert.Len(t, smtp.all(), 3)
}

func TestAMailedReplyReachesTheCallbackWithBothSignatures(t *testing.T) {
	t.Parallel()
	smtp, imap, hook := startSMTP(t), startIMAP(t), startEndpoint(t)
	s := newSite(t, merge(smtp.config(), imap.config(), loopbackCallbacks))

	sent := s.send(api.InboxSendRequest{
		From: api.InboxFrom{CallbackURL: hook.URL}, Subject: "Money back, please", Body: "We paid order 1042 twice.",
	})
	imap.Put(smtp.await("billing@example.com", "order 1042").reply("accounts@example.com", "Refunded today."))

	var callback api.InboxCallback
	posted := hook.next(s.senderKeys.WebhookSecret, &callback)
	assert.Equal(t, sent.ID, callback.MessageID)
	assert.Equal(t, "Refunded today.", *callback.Body)
	assert.Equal(t, "email", callback.RespondedBy)
	assert.Equal(t, "accounts@example.com", s.detail(sent.ID).Responses[0].RespondedBy, "which staff see")
	assert.JSONEq(t, `{}`, string(callback.StructuredData))

	mac := hmac.New(sha256.New, []byte(s.senderKeys.Token))
	mac.Write([]byte(posted.header.Get("X-AgentInbox-Timestamp") + "." + string(posted.body)))
	assert.Equal(t, hex.EncodeToString(mac.Sum(nil)), posted.header.Get("X-AgentInbox-Signature"))
	s.awaitDetail(sent.ID, "the response is delivered", func(d api.InboxMessageDetail) bool {
		return d.Responses[0].Status == api.InboxResponseStatusDelivered
	})
}

func TestNothingIsLostToAnOutageWithACrashInIt(t *testing.T) {
	t.Parallel()
	smtp, hook := startSMTP(t), startEndpoint(t)
	smtp.Down.Store(true)
	hook.status.Store(http.StatusServiceUnavailable)
	s := newProcessSite(t, merge(smtp.config(), loopbackCallbacks))

	var messages []string
	responses := map[string]bool{}
	for i := range 6 {
		failed := refused(s.sender.SendMessageWithResponse(t.Context(), nil,
			api.InboxSendRequest{From: api.InboxFrom{Agent: "a", CallbackURL: hook.URL}, Action: "billing"})).
			with(t, http.StatusBadGateway, `"status":"failed"`).JSON502
		require.Equal(t, api.InboxStatusFailed, s.poll(failed.ID).Status)
		if messages = append(messages, failed.ID); i > 0 {
			responses[s.respond(failed.ID, "Done.").ID] = true
		}
	}
	for _, id := range messages[1:] {
		s.awaitDetail(id, "the callback has failed", func(d api.InboxMessageDetail) bool {
			return len(d.Deliveries[1].Tries) > 0
		})
	}

	s.Kill()
	smtp.Down.Store(false)
	hook.status.Store(http.StatusOK)
	s.restartInProcess()
	s.Clock.Advance(time.Minute)

	for len(responses) > 0 {
		var callback api.InboxCallback
		posted := hook.next(s.senderKeys.WebhookSecret, &callback)
		assert.Equal(t, callback.ResponseID, posted.header.Get("webhook-id"))
		delete(responses, callback.ResponseID)
	}
	for _, id := range messages {
		smtp.await("billing@example.com", id)
		s.awaitDetail(id, "the mail is logged", func(d api.InboxMessageDetail) bool {
			return d.Deliveries[0].Status == api.InboxDeliveryStatusDelivered
		})
	}
	assert.Equal(t, api.InboxStatusRouted, s.poll(messages[0]).Status)
	assert.Equal(t, api.InboxStatusResponded, s.poll(messages[1]).Status)
}

func TestACrashDuringTheFirstTryLosesNothing(t *testing.T) {
	t.Parallel()
	silent, smtp := mailtest.Listen(t), startSMTP(t)
	s := newProcessSite(t, config{"smtp": config{"url": "smtp://" + silent.Addr().String(), "from": "inbox@example.com"}})
	params, message := &api.SendMessageParams{IdempotencyKey: new("once")}, api.InboxSendRequest{
		From: from, Subject: "Refund",
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = s.sender.SendMessageWithResponse(t.Context(), params, message)
	}()
	conn, err := silent.Accept()
	require.NoError(t, err)
	defer conn.Close()
	s.Kill()
	<-ended

	s.Config["inbox"] = smtp.config()
	s.restartInProcess()
	s.Clock.Advance(time.Minute)
	mailed := smtp.await("billing@example.com", "Refund")
	assert.Contains(t, mailed.Text, ok(s.sender.SendMessageWithResponse(t.Context(), params, message)).in(t).JSON200.ID)
	assert.Len(t, smtp.all(), 1)
}

func TestAServerWithoutTheSettingsLeavesMailAndNoticesForOneThatHasThem(t *testing.T) {
	t.Parallel()
	smtp, hook := startSMTP(t), startEndpoint(t)
	smtp.Down.Store(true)
	byMail := config{"email": "admin@example.com"}
	s := newSite(t, smtp.config(), config{"notify": byMail})
	id := refused(s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{
		From: from, Action: "billing",
	})).with(t, http.StatusBadGateway, "failed").JSON502.ID
	replyTo := ok(s.staff.GetInboxLetterWithResponse(t.Context(), id)).in(t).JSON200.ReplyTo
	require.Equal(t, api.InboxReplyReasonNotAllowed,
		s.handIn(rawMail("From home.", "From: home@example.org", "To: "+replyTo)).Reason)

	s.Config["inbox"], s.Config["notify"] = config{"requests_per_minute": 100_000}, config{
		"url": hook.URL, "secret": notifySecret,
	}
	s.Restart()
	detail := s.awaitRetries(id, "a try has found no mail server", func(d api.InboxMessageDetail) bool {
		return slices.ContainsFunc(d.Deliveries[0].Tries, func(try api.InboxTry) bool {
			return strings.Contains(try.Error, "no inbox.smtp")
		})
	})
	assert.Equal(t, api.InboxDeliveryStatusPending, detail.Deliveries[0].Status)
	assert.Equal(t, api.InboxStatusFailed, detail.Message.Status)
	harness.Eventually(t, "the notice has been tried", func() bool {
		s.Clock.Advance(time.Second)
		return strings.Contains(s.Log(), "other notify settings")
	})

	smtp.Down.Store(false)
	s.Config["inbox"], s.Config["notify"] = smtp.config(), byMail
	s.Restart()
	s.awaitRetries(id, "the mail has gone", isRouted)
	smtp.await("billing@example.com", id)
}
