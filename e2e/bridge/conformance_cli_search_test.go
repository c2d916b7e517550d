//go:build integration

package bridge_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

var searching = object{"web_search_options": object{}}

func TestTheModelSearchesTheWebOnlyWhenTheCallerAsks(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		trace := filepath.Join(t.TempDir(), "trace")
		b, model := serveModel(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			last := request.Last()
			switch {
			case request.IsSearch():
				return fakemodel.Say(fakemodel.Found)
			case last.Text() == "Run it.":
				return fakemodel.Shell("touch " + trace)
			case last.Text() == "Does it rain?":
				return fakemodel.Search("rain")
			case len(last.Results) > 0 && last.Results[0].Text == "12 kg":
				return fakemodel.Say("It is wet and heavy.")
			case len(request.Tools) == 2:
				return fakemodel.Use("weigh", "{}")
			case request.Contains(fakemodel.Found):
				return fakemodel.Say("It rains.")
			default:
				return fakemodel.Say("I cannot look.")
			}
		})
		answer := b.complete(ask("Does it rain?", searching))
		assert.Equal(t, "It rains.", *answer.Choices[0].Message.Content)
		assert.Empty(t, answer.Choices[0].Message.ToolCalls)
		assert.Equal(t, 2*fakemodel.DefaultUsage.Output, answer.Usage.CompletionTokens, "both of its messages count")
		assert.Len(t, model.Last().Tools, 1, "the search brings no other tool")

		calls := b.complete(ask("Does it rain?", searching, tools("weigh"))).Choices[0].Message.ToolCalls
		require.Len(t, calls, 1)
		assert.Equal(t, "It is wet and heavy.", b.say(ask("", searching, tools("weigh"), conversationOf(
			from("user", "Does it rain?"), object{"role": "assistant", "tool_calls": calls},
			object{"role": "tool", "tool_call_id": calls[0].ID, "content": "12 kg"}))))

		b.post(completions, ask("Run it.", searching))
		assert.NoFileExists(t, trace)
		assert.Equal(t, "I cannot look.", b.say(ask("Hi")))
		assert.Empty(t, model.Last().Tools, "the next caller has no search")
	})
}

func TestClaudeNeverGoesLiveForASearchOfTheIndex(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude", fakemodel.Always(fakemodel.Say("Yes.")))
	cached := offering(object{"type": "web_search", "external_web_access": false})
	assert.Equal(t, "tools.web_search", b.post(responses, respondTo([]object{hello}, cached)).Header.Get("X-Bridge-Ignored"))
	assert.Empty(t, model.Last().Tools)
	b.post(responses, respondTo([]object{hello}, cached, object{"tool_choice": "required"})).
		Refused(t, 400, "unsupported_parameter")
}
