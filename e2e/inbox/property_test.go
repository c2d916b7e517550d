package inbox_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// sent is what the test knows of a message from its own steps.
type sent struct {
	id string
	// number is the step at which it was sent, and thread the number of its thread's first message.
	number, thread, responses int
	hasParameters, wasOpened  bool
}

// talk is a sender and a member of staff who do things at random.
type talk struct {
	*site
	random *rand.Rand
	// messages are those that have not been deleted, oldest first.
	messages []*sent
	steps    []string
}

func TestWhateverBecomesOfAConversationItsSenderWaitsOnlyForWhatIsInTheQueue(t *testing.T) {
	t.Parallel()
	seeds := uint64(3)
	if shared.Long() {
		seeds = 40
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			k := &talk{site: newSite(t, nil), random: rand.New(rand.NewPCG(seed, 0))}
			var wereOpen []string
			for range 50 {
				touched := k.step()
				open := k.open()
				for i, m := range k.messages {
					k.checkPoll(i, slices.Contains(open, m.id))
					if m.thread != touched.thread || m.number > touched.number {
						require.Equal(t, slices.Contains(wereOpen, m.id), slices.Contains(open, m.id),
							"%s is later or in another thread: %q", m.id, k.steps)
					}
				}
				require.EqualValues(t, len(open), ok(k.staff.GetInboxQueueWithResponse(t.Context())).in(t).JSON200.Open)
				wereOpen = open
			}
		})
	}
}

// step does one thing, and returns the message that it was done to.
func (k *talk) step() *sent {
	choice := k.random.IntN(14)
	if len(k.messages) == 0 || choice == 0 {
		return k.add(&sent{thread: len(k.steps)}, api.InboxSendRequest{Action: "billing", Subject: "Charged twice"})
	}
	at := max(0, len(k.messages)-1-k.random.IntN(5))
	m := k.messages[at]
	var done string
	switch choice {
	case 1, 2:
		done = "answer"
		k.respond(m.id, "Refunded.")
		m.responses++
	case 3:
		done = "close"
		k.change(k.staff, m.id, `{"closed": true}`)
	case 4, 5:
		done, m.wasOpened = "reopen", true
		k.change(k.staff, m.id, `{"closed": false}`)
	case 6:
		done = "reroute"
		k.reroute(m.id, []string{"billing", "general"}[k.random.IntN(2)])
	case 7:
		done = "delete"
		ok(k.staff.DeleteInboxMessageWithResponse(k.t.Context(), m.id)).in(k.t)
		k.messages = slices.Delete(k.messages, at, at+1)
	case 8:
		return k.add(&sent{thread: m.thread, hasParameters: true}, api.InboxSendRequest{ReplyTo: m.id, Parameters: quoteRequest.Parameters})
	default:
		return k.add(&sent{thread: m.thread}, api.InboxSendRequest{ReplyTo: m.id, Body: "Any news?"})
	}
	k.steps = append(k.steps, done+" "+m.id)
	return m
}

func (k *talk) add(m *sent, request api.InboxSendRequest) *sent {
	m.id, m.number = k.send(request).ID, len(k.steps)
	k.messages = append(k.messages, m)
	k.steps = append(k.steps, fmt.Sprintf("send %s after %s", m.id, request.ReplyTo))
	return m
}

func (k *talk) checkPoll(at int, isOpen bool) {
	t, m := k.t, k.messages[at]
	polled, story := k.poll(m.id), fmt.Sprintf("%s after %q", m.id, k.steps)
	require.Len(t, polled.Responses, m.responses, story)
	require.False(t, isOpen && polled.Closed, story)
	waits := m.responses == 0 && !polled.Closed && polled.AnsweredIn == ""
	if waits || !m.wasOpened {
		require.Equal(t, isOpen, waits, story)
	}
	if polled.AnsweredIn != "" {
		require.False(t, m.hasParameters, story)
		require.True(t, slices.ContainsFunc(k.messages[at+1:], func(later *sent) bool {
			return later.id == polled.AnsweredIn && later.thread == m.thread && later.responses > 0
		}), story)
	}
}
