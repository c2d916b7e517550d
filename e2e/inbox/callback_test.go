package inbox_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
)

func (s *site) askWithCallback(url string) string {
	s.t.Helper()
	return s.send(api.InboxSendRequest{From: api.InboxFrom{CallbackURL: url}, Action: "billing"}).ID
}

func responseFailed(d api.InboxMessageDetail) bool {
	return d.Responses[0].Status == api.InboxResponseStatusFailed
}

func TestACallbackToAPrivateAddressIsNeverMadeAndAPollStillDelivers(t *testing.T) {
	t.Parallel()
	hook, owner := startEndpoint(t), startEndpoint(t)
	s := newSite(t, nil, config{"notify": config{"url": owner.URL, "secret": notifySecret}})
	id := s.askWithCallback(hook.URL)
	s.respond(id, "Done.")

	var told api.Notification
	owner.next(notifySecret, &told)
	assert.Equal(t, api.NotificationEventDeliveryFailed, told.Event)
	assert.Equal(t, id, told.About)
	assert.Contains(t, s.awaitDetail(id, "the callback gives up", responseFailed).Deliveries[0].Tries[0].Error,
		"allow_networks")
	assert.Empty(t, hook.posts)
	s.poll(id)
	assert.Equal(t, api.InboxResponseStatusDelivered, s.detail(id).Responses[0].Status)
}

func TestACallbackThatGaveUpIsLoggedAndCanBeReplayed(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	hook.status.Store(http.StatusGone)
	s := newSite(t, loopbackCallbacks)
	id := s.askWithCallback(hook.URL)
	response := s.respond(id, "Done.")
	s.awaitDetail(id, "the callback gives up", responseFailed)
	log := ok(s.staff.ListInboxDeliveriesWithResponse(t.Context(),
		&api.ListInboxDeliveriesParams{
			Status: new(api.InboxDeliveryStatusFailed), Kind: new(api.InboxDeliveryKindCallback),
		})).in(t).JSON200.Deliveries
	require.Len(t, log, 1)
	assert.Equal(t, http.StatusGone, log[0].Tries[0].HTTPStatus)

	hook.status.Store(http.StatusOK)
	ok(s.staff.ReplayInboxDeliveryWithResponse(t.Context(), log[0].ID)).in(t)
	assert.Equal(t, response.ID, hook.next(s.senderKeys.WebhookSecret, new(api.InboxCallback)).header.Get("webhook-id"))

	revoked := s.askWithCallback(hook.URL)
	ok(s.Owner().RevokeTokensWithResponse(t.Context(), api.RevokeRequest{ID: "shop"})).in(t)
	s.respond(revoked, "Too late.")
	assert.Contains(t, s.awaitDetail(revoked, "the callback gives up", responseFailed).Deliveries[0].Tries[0].Error,
		"revoked")
	assert.Empty(t, hook.posts)
}

func TestACallbacksPasswordIsUsedAndNeverShown(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	s := newSite(t, loopbackCallbacks)
	id := s.askWithCallback(strings.Replace(hook.URL, "://", "://bot:hunter2@", 1) + "/?token=hunter2")
	s.respond(id, "Done.")
	posted := hook.next(s.senderKeys.WebhookSecret, new(api.InboxCallback))
	_, password, _ := (&http.Request{Header: posted.header}).BasicAuth()
	assert.Equal(t, "hunter2", password)

	for _, path := range []string{"messages/" + id, "deliveries", "export/messages"} {
		shown := s.Do(s.staffToken, http.MethodGet, "/v1/inbox/"+path, "").Body
		assert.Contains(t, shown, "bot:xxxxx@", path)
		assert.NotContains(t, shown, "hunter2", path)
	}
}
