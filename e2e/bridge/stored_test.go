package bridge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func (b bridge) respond(text string, more ...object) api.ModelResponse {
	b.t.Helper()
	return harness.Decode[api.ModelResponse](b.t, b.post(responses, harness.JSON(question(responses, text, more...))), 200)
}

func TestAStoredResponseIsItsPrincipalsAlone(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(fakemodel.Say("Oslo."), fakemodel.Say("Cold.")))
	first := b.respond("Which city?", object{"instructions": "Rhyme.", "metadata": object{"topic": "travel"}})
	unstored := b.respond("And then?", object{"store": false})
	b.Restart()
	assert.Equal(t, first, harness.Decode[api.ModelResponse](t, b.get(responses+"/"+first.ID), 200))

	b.get(responses+"/"+first.ID+"?stream=true&starting_after=3").Refused(t, 400, "invalid_request")

	b.respond("How is it?", object{"previous_response_id": first.ID})
	require.Len(t, model.Last().Turns, 3)
	assert.Equal(t, "Oslo.", model.Last().Turns[1].Text())
	assert.NotContains(t, model.Last().System, "Rhyme.", "instructions are not carried over")

	unknown := func(token string, response api.ModelResponse) {
		t.Helper()
		for _, call := range [][3]string{
			{"GET", "/" + response.ID}, {"DELETE", "/" + response.ID}, {"POST", "/" + response.ID + "/cancel"},
			{
				"POST", "",
				harness.JSON(question(responses, "", object{
					"input": []object{{"type": "item_reference", "id": response.Output[0].ID}},
				})),
			},
		} {
			assert.Equal(t, 404, b.Do(token, call[0], responses+call[1], call[2]).Status, call)
		}
		b.Do(token, "POST", responses,
			harness.JSON(question(responses, "More.", object{"previous_response_id": response.ID}))).
			Refused(t, 400, "previous_response_not_found")
	}
	other := b.Token("other", api.ScopeRead, api.ScopeSubmit, api.ScopeControl)
	unknown(other, first)
	unknown(b.OwnerToken, unstored)
	unknown(b.OwnerToken,
		harness.Decode[api.ModelResponse](t, b.Do(other, "POST", responses, harness.JSON(question(responses, "Mine."))),
			200))
	assert.True(t,
		harness.Decode[api.ResponseDeleted](t, b.Do(b.OwnerToken, "DELETE", responses+"/"+first.ID, ""), 200).Deleted)
	unknown(b.OwnerToken, first)
}

func TestABackgroundResponseIsWatchedAndCanceled(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	b, model := serveScript(t,
		fakemodel.Sequence(fakemodel.Reply{Text: []string{"Slow ", "work."}, Hold: release}, holding))
	background := object{"background": true}
	slow := b.respond("Work.", background)
	assert.Empty(t, slow.Output)
	model.Await(0)
	assert.Equal(t, api.ModelResponseStatusInProgress,
		harness.Decode[api.ModelResponse](t, b.get(responses+"/"+slow.ID), 200).Status)
	b.post(responses, harness.JSON(question(responses, "More.", object{"previous_response_id": slow.ID}))).
		Refused(t, 400, "invalid_request")

	watching := b.Open(b.OwnerToken, "GET", responses+"/"+slow.ID+"?stream=true", "")
	assert.Equal(t, "response.created", watching.Event().Name)
	close(release)
	rest := watching.Rest()
	last := harness.DecodeAs[api.ResponseEvent](t, "ResponseEvent", rest[len(rest)-1].Data)
	assert.Equal(t, "Slow work.", hearResponse(*last.Response).Text)
	resumed := b.Open(b.OwnerToken, "GET",
		fmt.Sprint(responses, "/", slow.ID, "?stream=true&starting_after=", last.SequenceNumber-1), "").Rest()
	assert.Equal(t, rest[len(rest)-1:], resumed)

	endless := b.respond("Work on.", background)
	working := model.Await(1)
	watching = b.Open(b.OwnerToken, "GET", responses+"/"+endless.ID+"?stream=true&starting_after=1", "")
	assert.Equal(t, api.ModelResponseStatusCancelled,
		harness.Decode[api.ModelResponse](t, b.post(responses+"/"+endless.ID+"/cancel", ""), 200).Status)
	awaitClosed(t, "the CLI has hung up", working.Aborted())
	rest = watching.Rest()
	require.Len(t, rest, 1, "it has not failed")
	last = harness.DecodeAs[api.ResponseEvent](t, "ResponseEvent", rest[0].Data)
	assert.Equal(t, "job_canceled", last.Code)
	assert.Equal(t, 1, last.SequenceNumber)
}

func TestADocumentsTitleIsReadAndOmittedThinkingIsNotShown(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Reply{Reasoning: "Hm.", Text: []string{"Read."}}))
	document := object{
		"type": "document", "title": "Lease", "context": "A draft.",
		"source": object{"type": "text", "data": "Rent is due."},
	}
	for display, want := range map[string]string{"omitted": "", "summarized": "Hm."} {
		got := wholeMessage(b,
			ask("", object{
				"thinking": object{"type": "adaptive", "display": display},
				"messages": []object{{"role": "user", "content": []object{document}}},
			}))
		assert.Equal(t, want, got.Reasoning)
		assert.Contains(t, model.Last().Last().Text(), "Lease\n\nA draft.\n\nRent is due.")
	}
}

func TestAThreadIsContinuedOnlyByItsPrincipal(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(fakemodel.Use("weigh", `{}`), fakemodel.Say("Heavy.")))
	first := harness.Decode[api.AnthropicMessage](t,
		b.post(messages, ask("Weigh it.", dialects[messages].equipped, object{"system": "Rhyme."})), 200)
	next := ask("", object{
		"thread": object{"type": "continue", "previous_message_id": first.ID},
		"messages": []object{
			{
				"role":    "user",
				"content": []object{{"type": "tool_result", "tool_use_id": first.Content[0].ID, "content": "12 kg"}},
			},
		},
	})
	refused := harness.Decode[api.AnthropicError](t,
		b.Do(b.Token("other", api.ScopeRead, api.ScopeSubmit), "POST", messages, next), 404)
	assert.Equal(t, "thread_not_found", refused.Error.Details.ErrorCode)

	assert.Equal(t, "Heavy.", wholeMessage(b, next).Text)
	assert.Contains(t, model.Last().System, "Rhyme.")
	assert.Equal(t, []string{"weigh"}, model.Last().ToolNames())
	assert.Equal(t, "12 kg", model.Last().Last().Results[0].Text)
}

func TestARepeatedRequestDoesNotBringBackADeletedResponse(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("Oslo.")))
	create := func() string {
		reply := b.Do(b.OwnerToken, "POST", responses, harness.JSON(question(responses, "Which city?")), "Idempotency-Key", "once")
		return harness.Decode[api.ModelResponse](t, reply, 200).ID
	}
	id := create()
	require.Equal(t, 200, b.Do(b.OwnerToken, "DELETE", responses+"/"+id, "").Status)
	assert.Equal(t, id, create())
	b.get(responses+"/"+id).Refused(t, 404, "not_found")
	assert.Len(t, model.Requests(), 1)
}
