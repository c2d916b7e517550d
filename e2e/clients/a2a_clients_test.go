//go:build integration

package clients_test

import (
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestTheJavaScriptA2AClient(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var staff sync.WaitGroup
	defer staff.Wait()
	staff.Go(func() { // answers the second message while its sender waits
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			listed, err := s.Client(s.staff).ListInboxMessagesWithResponse(t.Context(), nil)
			require.NoError(c, err)
			require.Len(c, listed.JSON200.Messages, 2)
			answer := api.InboxRespondRequest{Body: "Until six.", StructuredData: json.RawMessage(`{"open":true}`)}
			_, err = s.Client(s.staff).RespondToMessageWithResponse(t.Context(), listed.JSON200.Messages[0].ID, nil, answer)
			require.NoError(c, err)
		}, harness.Patience, 200*time.Millisecond)
	})

	got := script[struct {
		Skills []string
		Tasks  []a2a.Task
	}](t, pointedAt(s.Server, s.sender), "a2a.ts", s.URL)
	assert.Contains(t, got.Skills, "quote")
	require.Len(t, got.Tasks, 5)
	quote, asked, polled, listed := got.Tasks[0], got.Tasks[1], got.Tasks[2], got.Tasks[3:]
	assert.Equal(t, a2a.TaskStateWorking, quote.Status.State)
	assert.Equal(t, "We answer within a day.", quote.Status.Message.Parts[0].Text())
	assert.Equal(t, quote, polled)
	require.Equal(t, a2a.TaskStateCompleted, asked.Status.State)
	assert.Equal(t, "Until six.", asked.Artifacts[0].Parts[0].Text())
	assert.Equal(t, object{"open": true}, asked.Artifacts[0].Parts[1].Data())
	assert.Equal(t, []a2a.TaskID{asked.ID, quote.ID}, []a2a.TaskID{listed[0].ID, listed[1].ID})
}
