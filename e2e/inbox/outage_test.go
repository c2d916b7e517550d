package inbox_test

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

func notifying(hook *endpoint) config {
	return config{"notify": config{"url": hook.URL, "secret": notifySecret}}
}

func (e *endpoint) nextNotice() (notice api.Notification) {
	e.t.Helper()
	e.next(notifySecret, &notice)
	return notice
}

func TestMailOutlastsAProvidersLimitAndItsErrorHoldsNoToken(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	messageID := regexp.MustCompile(`(?m)^Message-ID:\s+(\S+)`)
	smtp.SetHooks(mailtest.Hooks{Content: func(raw string) error {
		return mailtest.Refusal(550, "5.4.5 Daily user sending limit exceeded for "+messageID.FindStringSubmatch(raw)[1])
	}})
	s := newSite(t, smtp.config())
	id := s.sendUnmailed(api.InboxSendRequest{Action: "billing"})
	detail := s.awaitRetries(id, "it has been refused three times", func(d api.InboxMessageDetail) bool {
		return len(d.Deliveries[0].Tries) >= 3
	})
	assert.Equal(t, api.InboxDeliveryStatusPending, detail.Deliveries[0].Status)
	assert.Contains(t, detail.Deliveries[0].Tries[0].Error, "Daily user sending limit")
	token := regexp.MustCompile(`\+(\w+)@`).FindStringSubmatch(s.replyAddress(id))[1]
	assert.NotContains(t, harness.JSON(detail)+s.Log(), token)

	smtp.SetHooks(mailtest.Hooks{})
	s.awaitRetries(id, "the mail has gone", isRouted)
	assert.Len(t, smtp.all(), 1)
}

func TestAMailServerThatIsSlowToConfirmGetsOneCopy(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	confirm := make(chan struct{})
	smtp.SetHooks(mailtest.Hooks{Kept: func() { <-confirm }})
	s := newSite(t, smtp.config())
	answered := make(chan *api.InboxReceipt, 1)
	go func() {
		defer close(answered)
		sent, err := s.sender.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{From: from, Action: "billing"})
		if assert.NoError(t, err) {
			answered <- sent.JSON502
		}
	}()
	smtp.await("billing@example.com", "")
	s.Clock.Advance(17 * time.Second)
	receipt := <-answered
	require.NotNil(t, receipt, "the sender is not kept waiting")

	s.Clock.Advance(5 * time.Minute)
	s.awaitDetail(receipt.ID, "the try has postponed the next", func(d api.InboxMessageDetail) bool {
		s.Clock.Advance(time.Second)
		return d.Deliveries[0].NextTryAt.After(s.Clock.Now())
	})
	ok(s.staff.ReplayInboxDeliveryWithResponse(t.Context(), s.detail(receipt.ID).Deliveries[0].ID)).in(t)
	close(confirm)
	assert.Len(t, s.awaitDetail(receipt.ID, "the mail has gone", isRouted).Deliveries[0].Tries, 1)
	s.Stop()
	assert.Len(t, smtp.all(), 1)
}

func TestOneMailThatCannotBeFetchedHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ section, answer string }{
		"its headers are refused":  {"[HEADER]", "NO Some messages could not be FETCHed"},
		"its body is refused":      {"[]", "NO Some messages could not be FETCHed"},
		"its body is left out":     {"[]", "OK Done"},
		"it breaks the connection": {"[]", mailtest.HangUp},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, hook := startIMAP(t), startEndpoint(t)
			var repaired atomic.Bool
			var logins atomic.Int32
			box.Intercept(func(command string) string {
				if strings.HasPrefix(command, "LOGIN") {
					logins.Add(1)
				}
				fetchesFirst := strings.HasPrefix(command, "UID FETCH 1") && strings.Contains(command, fault.section)
				if fetchesFirst && !repaired.Load() {
					return fault.answer
				}
				return ""
			})
			s := newSite(t, box.config(), notifying(hook))
			stuck, later := s.ask("Refund"), s.ask("Another refund")
			box.Put(rawMail("First.", "From: billing@example.com", s.replyAddress(stuck)))
			box.Put(rawMail("Second.", "From: billing@example.com", s.replyAddress(later)))
			awaitAnswer := func(id string, step time.Duration) {
				harness.Eventually(t, "the reply is read", func() bool {
					s.Clock.Advance(step)
					return s.poll(id).Response != nil
				})
			}
			awaitAnswer(later, time.Second)
			assert.Contains(t, hook.nextNotice().Detail, "UID 1 in the folder INBOX could not be read")
			assert.LessOrEqual(t, logins.Load(), int32(3))
			assert.Nil(t, s.poll(stuck).Response)

			repaired.Store(true)
			awaitAnswer(stuck, time.Minute)
			assert.Equal(t, "First.", *s.poll(stuck).Response.Body)
		})
	}
}

func TestAFolderThatWillNotOpenIsAFailedLoginAndIsTriedSeldom(t *testing.T) {
	t.Parallel()
	box, hook := startIMAP(t), startEndpoint(t)
	box.Intercept(func(command string) string {
		if strings.HasPrefix(command, "EXAMINE") {
			return "BAD User is authenticated but not connected."
		}
		return ""
	})
	s := newSite(t, box.config(), notifying(hook))
	told := hook.nextNotice()
	assert.Equal(t, api.NotificationEventMailLoginFailed, told.Event)
	assert.Contains(t, told.Detail, "not connected")
	harness.Eventually(t, "the pause has grown", func() bool {
		s.Clock.Advance(10 * time.Second)
		return strings.Contains(s.Log(), "again_in=20s")
	})
}

func TestAServerThatWantsToKnowItsClientIsTold(t *testing.T) {
	t.Parallel()
	box := startIMAP(t)
	var identified atomic.Bool
	box.Intercept(func(command string) string {
		switch {
		case strings.HasPrefix(command, `ID ("name" "Switchboard"`):
			identified.Store(true)
			return "OK ID completed"
		case strings.HasPrefix(command, "EXAMINE") && !identified.Load():
			return "NO EXAMINE Unsafe Login."
		}
		return ""
	})
	s := newSite(t, box.config())
	id := s.ask("Refund")
	box.Put(rawMail("Done.", "From: billing@example.com", s.replyAddress(id)))
	assert.Equal(t, "Done.", s.awaitResponse(id))
}

func TestStaffHearOfEachRefusedMailThatMayBeAnAnswerAndCanAcceptIt(t *testing.T) {
	t.Parallel()
	smtp, box, hook := startSMTP(t), startIMAP(t), startEndpoint(t)
	s := newSite(t, merge(smtp.config(), box.config()), notifying(hook))
	id := s.ask("Refund")
	const author = "From: billing@example.com"
	to := s.replyAddress(id)
	s.handIn(rawMail("I am away.", author, to, "Auto-Submitted: auto-generated", "Subject: Automatic reply: Refund"))

	marked := s.handIn(rawMail("Refunded today.", author, to, "Auto-Submitted: auto-generated"))
	notice := hook.nextNotice()
	assert.Contains(t, notice.Detail, "> Refunded today.")
	assert.Equal(t, s.URL+"/console/messages/"+id, notice.Link)
	s.handIn(rawMail("Mine.", author, to, "Authentication-Results: mx.example.com; dmarc=fail"))
	assert.Contains(t, hook.nextNotice().Detail, "> Mine.")
	box.Put(rawMail(numbered(600, "--b\n\nPart %d\n")+"--b--", author, to, "Content-Type: multipart/mixed; boundary=b"))
	assert.Contains(t, hook.nextNotice().Detail, "Read it in the mailbox")
	assert.Len(t, s.detail(id).Deliveries, 1, "an author that may be a program is not written to")

	run := func(args ...string) string {
		output, err := s.Command(append(args, "--data-dir", s.DataDir)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.Regexp(t, marked.ID+".* automatic +Refunded today", run("inbox", "replies"))
	assert.Contains(t, run("inbox", "show", id), "Refused reply "+marked.ID)
	assert.Equal(t, "accepted\n", run("inbox", "accept", marked.ID))
	assert.Equal(t, "Refunded today.", s.awaitResponse(id))
}

func TestAReplyThatAlsoComesThroughAMailingListCountsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	id := s.ask("Refund")
	headers := []string{"From: billing@example.com", s.replyAddress(id), "Message-ID: <one@example.com>"}
	s.handIn(rawMail("Refunded.", headers...))
	s.handIn(rawMail("Refunded.\n\nTo leave this list, write to its owner.", headers...))
	assert.Len(t, s.poll(id).Responses, 1)
}
