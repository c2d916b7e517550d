package inbox_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

func TestABackendGetsEachMessageByWebhookAndAnswersIt(t *testing.T) {
	t.Parallel()
	smtp, backend := startSMTP(t), startEndpoint(t)
	s := newSite(t, merge(smtp.config(), loopbackCallbacks))
	action := api.InboxActionRequest{Description: "The state of an order", WebhookURL: backend.URL + "?key=hidden"}
	secret := ok(s.staff.PutInboxActionWithResponse(t.Context(), "orders", action)).in(t).JSON200.WebhookSecret
	backend.status.Store(http.StatusServiceUnavailable)
	file := randomFile("order.pdf", 100)
	id := s.send(api.InboxSendRequest{Action: "orders", Body: "Where is 1042?", Attachments: []api.InboxFile{file}}).ID
	failed := s.awaitDetail(id, "a try has failed",
		func(d api.InboxMessageDetail) bool { return len(d.Deliveries[0].Tries) > 0 })
	assert.Equal(t, api.InboxDeliveryKindWebhook, failed.Deliveries[0].Kind)
	assert.NotRegexp(t, "hidden|whsec_",
		harness.JSON(failed)+s.Do(s.staffToken, http.MethodGet, "/v1/inbox/actions", "").Body)
	backend.status.Store(http.StatusOK)
	s.Clock.Advance(time.Minute)

	var posted api.InboxMessagePost
	backend.next(secret, &posted)
	assert.Equal(t, []string{id, "Where is 1042?"}, []string{posted.ID, posted.Body})
	token := s.Token("backend", api.ScopeInboxRespond)
	assert.Equal(t, string(file.Data), s.download(token, posted.Attachments[0]).Body)
	require.Equal(t, 201,
		s.Do(token, http.MethodPost, strings.TrimPrefix(posted.RespondURL, s.URL), `{"body": "In the van."}`).Status)
	assert.Equal(t, "In the van.", s.awaitResponse(id))
	assert.Empty(t, smtp.Mails(), "the action has no address")

	misrouted := s.send(withFiles()).ID
	s.reroute(misrouted, "orders")
	raw := backend.next(secret, &posted)
	verified, err := sdk.VerifyMessage(&http.Request{Header: raw.header, Body: io.NopCloser(bytes.NewReader(raw.body))}, secret)
	require.NoError(t, err)
	assert.Equal(t, misrouted, verified.ID)
}

func TestAPostThatIsTriedAgainNeverGoesToAURLThatWasGivenUp(t *testing.T) {
	t.Parallel()
	old, current := startEndpoint(t), startEndpoint(t)
	s := newSite(t, loopbackCallbacks)
	old.status.Store(http.StatusServiceUnavailable)
	ids := map[string]string{}
	for _, name := range []string{"moved", "deleted"} {
		s.putAction(name, api.InboxActionRequest{Description: "Orders", WebhookURL: old.URL})
		ids[name] = s.send(api.InboxSendRequest{Action: name, Body: "Where is 1042?"}).ID
		s.awaitDetail(ids[name], "a try has failed", func(d api.InboxMessageDetail) bool { return len(d.Deliveries[0].Tries) > 0 })
	}
	moved := api.InboxActionRequest{Description: "Orders", WebhookURL: current.URL}
	secret := ok(s.staff.PutInboxActionWithResponse(t.Context(), "moved", moved)).in(t).JSON200.WebhookSecret
	ok(s.Owner().DeleteInboxActionWithResponse(t.Context(), "deleted")).in(t)
	s.Clock.Advance(time.Minute)

	var posted api.InboxMessagePost
	current.next(secret, &posted)
	assert.Equal(t, ids["moved"], posted.ID)
	gaveUp := s.awaitDetail(ids["deleted"], "the post gives up", func(d api.InboxMessageDetail) bool {
		return d.Deliveries[0].Status == api.InboxDeliveryStatusFailed
	})
	assert.Contains(t, harness.JSON(gaveUp.Deliveries[0].Tries), "no longer has a webhook_url")
}

func TestAnActionsWebhookGoesThroughTheAddressGuard(t *testing.T) {
	t.Parallel()
	backend := startEndpoint(t)
	s := newSite(t, nil)
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{DefaultWebhookURL: backend.URL})).in(t)
	detail := s.awaitDetail(s.ask("Zebra"), "the post gives up", func(d api.InboxMessageDetail) bool {
		return d.Deliveries[0].Status == api.InboxDeliveryStatusFailed
	})
	assert.Contains(t, detail.Deliveries[0].Tries[0].Error, "allow_networks")
	assert.Equal(t, api.InboxStatusRouted, detail.Message.Status)
	assert.Empty(t, backend.posts)
}

func TestGeneralHasAHandlerAndItsNoticeSuitsAChatService(t *testing.T) {
	t.Parallel()
	chat, model := startEndpoint(t), fakemodel.New(t, fakemodel.Always(fakemodel.Say("We open at nine.")))
	s := newSite(t, nil, profile(model.CLI(fakemodel.ScriptedWorker)), config{"notify": config{"url": chat.URL}})
	settings := api.InboxSettings{DefaultHandler: api.InboxHandler{Profile: "default"}}
	refused(s.staff.PutInboxSettingsWithResponse(t.Context(), settings)).with(t, http.StatusForbidden, "only the owner")
	ok(s.Owner().PutInboxSettingsWithResponse(t.Context(), settings)).in(t)
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), settings)).in(t)

	id := s.ask("Zebra <!channel> & <https://example.org|click>")
	assert.Equal(t, "We open at nine.", s.awaitDraft(id).Body)
	notice := harness.DecodeAs[api.Notification](t, "Notification", string((<-chat.posts).body))
	link := s.URL + "/console/messages/" + id
	for _, part := range []string{"&lt;!channel&gt; &amp; &lt;https", "We open at nine.", link} {
		assert.Contains(t, notice.Text, part)
	}
	assert.NotRegexp(t, "<|POST", notice.Text)
	assert.Equal(t, new(false), notice.Mrkdwn)
}

func (s *site) putHook(name string, hook api.InboxHookRequest) api.InboxHook {
	s.t.Helper()
	return *ok(s.Owner().PutInboxHookWithResponse(s.t.Context(), name, hook)).in(s.t).JSON200
}

// fromGitHub posts a delivery to the hook named github.
func (s *site) fromGitHub(secret, event, delivery, body string) harness.Reply {
	s.t.Helper()
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return s.Do("", http.MethodPost, "/.agent/hooks/github", body,
		"X-GitHub-Event", event, "X-GitHub-Delivery", delivery,
		"X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
}

func issueEvent(action, more string) string {
	return `{"action": "` + action + `", "repository": {"full_name": "shop/site"}, "sender": {"login": "reporter"}, ` +
		more + `"issue": {"number": 7, "title": "The total is wrong", "body": "It leaves out the tax.",
			"user": {"login": "reporter"}, "html_url": "https://github.com/shop/site/issues/7",
			"labels": [{"name": "bug"}]}}`
}

func TestAGitHubIssueBecomesADraftedFixOnceAndWaitsForApproval(t *testing.T) {
	t.Parallel()
	repository := gittest.New(t)
	model := fakemodel.New(t,
		fakemodel.Sequence(fakemodel.Shell("echo tax > fix.txt"), fakemodel.Say("The total has the tax now.")))
	s := newSite(t, nil,
		profile(model.CLI(fakemodel.ScriptedWorker), config{"workspace": repository, "agent_access": "principals"}))
	ok(s.Owner().PutTemplateWithResponse(t.Context(), "fix", api.Template{
		ID: "fix", Inputs: []string{"subject", "body"},
		Steps: []api.TemplateStep{{ID: "a", Prompt: "Fix {{input.subject}}: {{input.body}}", Worktree: true}},
	})).in(t)
	s.putAction("bugs", api.InboxActionRequest{
		Description: "Faults", Email: "dev@example.com", Handler: api.InboxHandler{Workflow: "fix", AllowWrites: true},
	})
	wanted := api.InboxHookRequest{
		Action: "bugs", Signature: api.InboxHookSignatureGithub, Events: []string{"issues.opened"},
	}
	refused(s.staff.PutInboxHookWithResponse(t.Context(), "github", wanted)).with(t, http.StatusForbidden, "only the owner")
	secret := s.putHook("github", wanted).Secret
	receipt := func(reply harness.Reply) string { return harness.Decode[api.InboxHookReceipt](t, reply, 200).ID }

	s.fromGitHub("another secret", "issues", "1", issueEvent("opened", "")).Refused(t, 401, "invalid_signature")
	assert.Empty(t, receipt(s.fromGitHub(secret, "ping", "2", `{"zen": "Hello"}`)))
	assert.Empty(t, receipt(s.fromGitHub(secret, "issues", "3", issueEvent("labeled", ""))))
	id := receipt(s.fromGitHub(secret, "issues", "4", issueEvent("opened", "")))
	assert.Equal(t, id, receipt(s.fromGitHub(secret, "issues", "4", issueEvent("opened", ""))))
	assert.Equal(t, []string{id}, s.open())

	draft := s.awaitDraft(id)
	require.Equal(t, api.InboxDraftStatusWaiting, draft.Status, draft.Error)
	assert.Equal(t, "The total has the tax now.", draft.Body)
	assert.True(t, model.Last().Contains("Fix The total is wrong: It leaves out the tax."))
	assert.Contains(t, s.Do(s.OwnerToken, http.MethodGet, "/v1/bridge/jobs/"+s.inboxJobs()[0].ID+"/diff", "").Body,
		"fix.txt")
	assert.NoFileExists(t, repository+"/fix.txt")
	assert.Empty(t, s.detail(id).Responses)
}

func TestAHookThreadsCommentsAndKeepsToASendersLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t, config{"requests_per_minute": 4})
	wanted := api.InboxHookRequest{Action: "quote", Signature: api.InboxHookSignatureGithub}
	secret := s.putHook("GitHub", wanted).Secret
	assert.Equal(t, secret, s.putHook("github", wanted).Secret)
	stored := func(reply harness.Reply) api.InboxMessageDetail {
		return s.detail(harness.Decode[api.InboxHookReceipt](t, reply, 200).ID)
	}

	opened := stored(s.fromGitHub(secret, "issues", "1", "payload="+url.QueryEscape(issueEvent("opened", ""))))
	assert.Equal(t, []string{"hook.github", "shop/site#7", "The total is wrong"},
		[]string{opened.Message.Sender, opened.Message.ThreadID, opened.Message.Subject})
	assert.Contains(t, string(opened.Parameters), "https://github.com/shop/site/issues/7")
	long := `"comment": {"body": "` + strings.Repeat("é", 60_000) + `"}, `
	comment := stored(s.fromGitHub(secret, "issue_comment", "2", issueEvent("created", long)))
	assert.Len(t, []rune(comment.Body), 50_000)
	assert.Len(t, comment.Thread, 2)
	s.fromGitHub(secret, "push", "3", strings.Repeat(" ", 1<<20+1)).Refused(t, 413, "request_too_large")
	s.fromGitHub(secret, "push", "", "{}").Refused(t, 400, "invalid_request")

	ok(s.staff.BlockInboxSenderWithResponse(t.Context(), "hook.github")).in(t)
	for _, delivery := range []string{"4", "5"} {
		s.fromGitHub(secret, "push", delivery, "{}").Refused(t, 403, "sender_blocked")
	}
	s.fromGitHub(secret, "push", "6", "{}").Refused(t, 429, "rate_limited")
	wanted.NewSecret = true
	s.putHook("github", wanted)
	s.fromGitHub(secret, "push", "7", "{}").Refused(t, 401, "invalid_signature")
}

func TestAStandardWebhookBecomesAMailedMessageOnce(t *testing.T) {
	t.Parallel()
	smtp := startSMTP(t)
	s := newSite(t, smtp.config(), publicListener)
	public := s.public()
	hook := s.putHook("payments", api.InboxHookRequest{Action: "billing", Signature: api.InboxHookSignatureStandard})
	require.Equal(t, public.URL+"/.agent/hooks/payments", hook.URL)
	signer, err := standardwebhooks.NewWebhook(hook.Secret)
	require.NoError(t, err)
	const body = `{"type": "invoice.failed", "data": {"invoice": 9007199254740993}}`
	post := func(at time.Time) harness.Reply {
		signature, err := signer.Sign("msg_1", at, []byte(body))
		require.NoError(t, err)
		return public.Do("", http.MethodPost, "/.agent/hooks/payments", body,
			"webhook-id", "msg_1", "webhook-timestamp", strconv.FormatInt(at.Unix(), 10), "webhook-signature", signature)
	}
	post(time.Now().Add(-time.Hour)).Refused(t, 401, "invalid_signature")
	for range 2 {
		assert.Equal(t, http.StatusOK, post(time.Now()).Status)
	}
	assert.Equal(t, "[billing] invoice.failed", smtp.await("billing@example.com", "9007199254740993").GetHeader("Subject"))
	assert.Len(t, s.open(), 1)
}

func TestAnActionIsNotDeletedFromUnderItsHook(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.putHook("github", api.InboxHookRequest{Action: "billing", Signature: api.InboxHookSignatureGithub})
	refused(s.Owner().DeleteInboxActionWithResponse(t.Context(), "Billing")).with(t, http.StatusConflict, "The hook github")
	refused(s.importYAML("actions: {}", true)).with(t, http.StatusConflict, "action_in_use")
	assert.Equal(t, billing.Email, s.action("billing").Email)
	ok(s.Owner().DeleteInboxActionWithResponse(t.Context(), "quote")).in(t)
}
