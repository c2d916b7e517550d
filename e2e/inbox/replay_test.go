package inbox_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestDeliveriesThatAreStillBeingRetriedAreListedAndReplayedTogether(t *testing.T) {
	t.Parallel()
	hook := startEndpoint(t)
	hook.status.Store(http.StatusServiceUnavailable)
	s := newSite(t, loopbackCallbacks)
	for range 2 {
		sent := s.send(api.InboxSendRequest{From: api.InboxFrom{CallbackURL: hook.URL}, Subject: "Late parcel"})
		s.respond(sent.ID, "Sorry.")
	}
	failing := func() []api.InboxDelivery {
		params := &api.ListInboxDeliveriesParams{Failing: new(true), Kind: new(api.InboxDeliveryKindCallback)}
		return ok(s.staff.ListInboxDeliveriesWithResponse(t.Context(), params)).in(t).JSON200.Deliveries
	}
	harness.Eventually(t, "both have failed once", func() bool { return len(failing()) == 2 })
	row := failing()[0]
	assert.Equal(t, api.InboxDeliveryStatusPending, row.Status)
	assert.Equal(t, "Late parcel", row.Subject)
	assert.Equal(t, s.detail(row.MessageID).Message.Sender, row.Sender)

	hook.status.Store(http.StatusOK)
	replayed := ok(s.staff.ReplayInboxDeliveriesWithResponse(t.Context(), api.InboxReplayRequest{})).in(t).JSON200
	assert.Equal(t, 2, replayed.Replayed)
	s.awaitDetail(row.MessageID, "it arrives", func(d api.InboxMessageDetail) bool {
		return d.Responses[0].Status == api.InboxResponseStatusDelivered
	})
	assert.Empty(t, failing())
}
