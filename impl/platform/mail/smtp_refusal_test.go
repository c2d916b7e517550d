package mail

import (
	"errors"
	"net/textproto"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyARefusalOfThisOneMailIsPermanent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at        step
		code      int
		text      string
		permanent bool
	}{
		{stepRecipient, 550, "5.1.1 The email account that you tried to reach does not exist.", true},
		{stepRecipient, 550, "5.4.1 Recipient address rejected: Access denied.", true},
		{stepRecipient, 550, "Unknown user", true},
		{stepContent, 552, "5.3.4 Message size exceeds fixed limit", true},
		{stepContent, 554, "5.7.1 Message rejected as spam", true},
		{stepContent, 550, "5.4.5 Daily user sending limit exceeded.", false},
		{stepRecipient, 550, "5.4.5 Daily SMTP relay limit exceeded for user.", false},
		{stepContent, 554, "5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", false},
		{stepContent, 550, "5.1.8 Access denied, bad outbound sender", false},
		{stepContent, 554, "Message rejected: Sending paused for this account.", false},
		{stepRecipient, 554, "5.7.1 Relay access denied", false},
		{stepRecipient, 552, "5.2.2 Mailbox full", false},
		{stepRecipient, 450, "4.1.1 Unknown user", false},
		{stepSender, 550, "5.1.0 Sender rejected", false},
	} {
		err := explainReply(c.at, &textproto.Error{Code: c.code, Msg: c.text})
		assert.Equal(t, c.permanent, errors.Is(err, ErrRefused), c.text)
	}
}
