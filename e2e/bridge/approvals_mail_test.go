package bridge_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

func TestOnlyAPlainYesFromTheOwnerAllowsByMailAndOnlyOnce(t *testing.T) {
	t.Parallel()
	dir, outbox := markingFolder(t), mailtest.StartSMTP(t)
	model := fakemodel.New(t, fakemodel.Sequence(
		mark("one"), mark("two"), fakemodel.AskUser("Which database?", "SQLite", "PostgreSQL"), fakemodel.Say("Done."),
	))
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{
		"inbox": harness.Config{
			"smtp":          harness.Config{"url": "smtp://" + outbox.Address, "from": "inbox@example.com"},
			"reply_address": "inbox@example.com",
		},
		"notify": harness.Config{"email": "owner@example.com", "answer_by_mail": true},
	})
	reply := func(to, headers, text string) api.InboxReplyStatus {
		raw := fmt.Sprintf("To: %s\r\nSubject: Re: An agent\r\n%s\r\n\r\n%s\r\n", to, headers, text)
		var kept api.InboxReply
		require.NoError(t, json.Unmarshal([]byte(b.post("/v1/inbox/mail", raw, "Content-Type", "message/rfc822").Body), &kept))
		return kept.Status
	}
	const owner = "From: The Owner <Owner@Example.com>"
	id := b.startAsking(dir)
	first := outbox.AwaitReplyAddress(t, "./mark one")
	wrongToken := strings.Replace(first, "+", "+a", 1)

	for _, mail := range [][3]string{
		{first, "From: colleague@example.com", "yes"},
		{first, `From: "owner@example.com" <other@example.org>`, "yes"},
		{first, owner + "\r\nAuto-Submitted: auto-replied", "yes"},
		{first, owner + "\r\nAuthentication-Results: mx.example.com; dmarc=fail", "yes"},
		{first, owner, "yes, but not on production"},
		{first, owner, "Yes?"},
		{first, owner, "> yes"},
		{first, owner, "nothing to add"},
		{wrongToken, owner, "yes"},
	} {
		assert.NotEqual(t, api.InboxReplyStatusAccepted, reply(mail[0], mail[1], mail[2]), mail)
		require.Contains(t, b.asked(id).Summary, "one", mail)
	}
	assert.Equal(t, api.InboxReplyStatusAccepted,
		reply(first, owner, "YES.\r\n\r\nOn Monday, 4 January 2027, inbox@example.com wrote:\r\n> Reply \"no\" to deny it."))

	second := outbox.AwaitReplyAddress(t, "./mark two")
	assert.Equal(t, api.InboxReplyStatusRefused, reply(first, owner, "yes"), "the first token is spent")
	assert.Equal(t, api.InboxReplyStatusAccepted, reply(second, owner, "No, two is unlucky."))
	assert.Equal(t, api.InboxReplyStatusAccepted, reply(outbox.AwaitReplyAddress(t, "Which database?"), owner, "SQLite"))

	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, "one\n", harness.FileText(t, dir, "marks"))
	assert.True(t, model.Last().Contains("two is unlucky."))
	assert.Equal(t, "SQLite", model.Last().Last().Results[0].Text)
	assert.True(t, strings.EqualFold("owner@example.com", b.approvalsOf(id, "denied")[0].DecidedBy))
	assert.NotContains(t, b.Log(), first)
}
