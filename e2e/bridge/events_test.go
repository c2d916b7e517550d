package bridge_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const events = "/v1/bridge/events"

func TestAReaderThatKeepsReconnectingSeesEachEventOnceInOrder(t *testing.T) {
	t.Parallel()
	const writers, jobsEach, eventsPerJob = 4, 40, 4
	b := serveIdle(t)
	var writing sync.WaitGroup
	defer writing.Wait()
	for range writers {
		writing.Go(func() {
			for range jobsEach {
				id := b.submit(ask("Hi", forHost))
				for _, verb := range []string{"pause", "resume", "cancel"} {
					b.control(id, verb, 200)
				}
			}
		})
	}

	random := rand.New(rand.NewPCG(1, 2))
	seen := map[string][]string{}
	for last := int64(0); last < writers*jobsEach*eventsPerJob; {
		stream := b.Open(b.OwnerToken, "GET", events, "", "Last-Event-ID", fmt.Sprint(last))
		for range min(1+random.Int64N(12), writers*jobsEach*eventsPerJob-last) {
			frame := stream.Event()
			event := harness.DecodeAs[api.Event](t, "Event", frame.Data)
			last++
			require.Equal(t, last, event.ID)
			require.Equal(t, fmt.Sprint(last), frame.ID)
			seen[*event.JobID] = append(seen[*event.JobID], event.Type)
		}
		stream.Close()
	}
	require.Len(t, seen, writers*jobsEach)
	for _, types := range seen {
		assert.Equal(t, []string{"job.queued", "job.paused", "job.resumed", "job.canceled"}, types)
	}
	harness.Eventually(t, "every stream is closed", func() bool { return b.status().EventConnections == 0 })
}

func TestAPrincipalSeesOnlyItsOwnEvents(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	token := b.Token("editor", api.ScopeRead, api.ScopeSubmit)
	stream := b.Open(token, "GET", events, "")
	b.submit(ask("The owner's", forHost))
	own := harness.Decode[api.Job](t, b.Do(token, "POST", completions, ask("Mine", inBackground)), 202)
	assert.Equal(t, own.ID, *harness.DecodeAs[api.Event](t, "Event", stream.Event().Data).JobID)

	b.Do(token, "GET", events, "", "Last-Event-ID", "999").Refused(t, 409, "event_cursor_expired")
	b.Do(token, "GET", events, "", "Last-Event-ID", "soon").Refused(t, 400, "invalid_request")
}
