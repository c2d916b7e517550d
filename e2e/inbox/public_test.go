package inbox_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/spec"
)

var publicListener = config{"public_listen": "127.0.0.1:0"}

// public is the same server, reached through its public listener.
func (s *site) public() *harness.Server {
	var found []string
	harness.Eventually(s.t, "the banner names the public listener", func() bool {
		found = regexp.MustCompile(`public listener is on (\S+)\n`).FindStringSubmatch(s.Banner())
		return found != nil
	})
	public := *s.Server
	public.URL = found[1]
	return &public
}

func TestThePublicListenerServesOnlyWhatSendersNeed(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, publicListener)
	public := s.public()
	s.putHook("x", api.InboxHookRequest{Action: "billing", Signature: api.InboxHookSignatureGithub})
	document, err := spec.GetSpec()
	require.NoError(t, err)
	var served []string
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			// Not the harness's client: a hidden route is refused as an unknown one is, not in its own dialect.
			response, err := http.DefaultClient.Do(public.Request(t.Context(), "", method,
				regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x"), ""))
			require.NoError(t, err)
			if response.Body.Close(); response.StatusCode != http.StatusNotFound {
				served = append(served, operation.OperationID)
			}
		}
	}
	assert.ElementsMatch(t, []string{
		"getHealth", "getDiscovery", "sendMessage", "pollMessage", "registerSender", "getAgentCard", "callA2A",
		"getAttachment", "receiveHook",
	}, served)

	message := api.InboxSendRequest{From: from, Subject: "Refund"}
	id := ok(public.Client(s.senderKeys.Token).SendMessageWithResponse(t.Context(), nil, message)).in(t).JSON200.ID
	refused(public.Owner().SendMessageWithResponse(t.Context(), nil, message)).
		with(t, http.StatusForbidden, "owner_token_refused")
	refused(public.Owner().PollMessageWithResponse(t.Context(), id, nil)).
		with(t, http.StatusForbidden, "owner_token_refused")
}

func TestSendersRegisterThemselvesUnderCaps(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, config{"trusted_proxies": []string{"127.0.0.1"}})
	register := func(forwardedFor string) harness.Reply {
		return s.Do("", http.MethodPost, "/.agent/register", `{"agent":"newcomer"}`, "X-Forwarded-For", forwardedFor)
	}
	register("192.0.2.1").Refused(t, http.StatusForbidden, "registration_closed")
	open := api.InboxSettings{Registration: api.InboxRegistration{Enabled: true, PerDay: 4, PerAddressPerDay: 1}}
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), open)).in(t)
	refused(s.Client("").PollMessageWithResponse(t.Context(), "msg_x", nil)).
		with(t, http.StatusUnauthorized, s.URL+"/.agent/register")

	granted := harness.Decode[api.InboxCredentials](t, register("192.0.2.1"), http.StatusCreated)
	newcomer := s.Client(granted.Token)
	id := ok(newcomer.SendMessageWithResponse(t.Context(), nil, api.InboxSendRequest{From: from, Subject: "Refund"})).
		in(t).JSON200.ID
	refused(newcomer.RespondToMessageWithResponse(t.Context(), id, nil, api.InboxRespondRequest{Body: "x"})).
		with(t, http.StatusForbidden, "missing_scope")

	assert.NotEmpty(t, register("192.0.2.1").Header.Get("Retry-After"))
	register("198.51.100.7, 192.0.2.1").Refused(t, http.StatusTooManyRequests, "registration_limit")
	assert.Equal(t, http.StatusCreated, register("2001:db8::1").Status)
	register("2001:db8::2").Refused(t, http.StatusTooManyRequests, "registration_limit")

	delete(s.Config, "trusted_proxies")
	s.Restart()
	assert.Equal(t, http.StatusCreated, register("192.0.2.2").Status)
	assert.Contains(t, register("192.0.2.3").
		Refused(t, http.StatusTooManyRequests, "registration_limit").Message, "from one address")
	open.Registration = api.InboxRegistration{Enabled: true, PerDay: 3, PerAddressPerDay: 9}
	ok(s.staff.PutInboxSettingsWithResponse(t.Context(), open)).in(t)
	assert.Contains(t, register("").Refused(t, http.StatusTooManyRequests, "registration_limit").Message, "in all")

	senders := ok(s.staff.ListInboxSendersWithResponse(t.Context(), nil)).in(t).JSON200.Senders
	require.Len(t, senders, 3)
	assert.Equal(t, []string{"127.0.0.1", "2001:db8::/64", "192.0.2.1"}, []string{
		senders[0].Address, senders[1].Address, senders[2].Address,
	})
	ok(s.Owner().RevokeTokensWithResponse(t.Context(), api.RevokeRequest{ID: granted.ID})).in(t)
	refused(newcomer.PollMessageWithResponse(t.Context(), id, nil)).with(t, http.StatusUnauthorized, "revoked")
}
