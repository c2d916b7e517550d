//go:build integration

package bridge_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// chatOf is the history of a chat whose model always says "pong", up to the user's turn of that number.
func chatOf(topic string, turns int) (history []object) {
	for i := range turns {
		history = append(history, from("user", fmt.Sprint(topic, i, strings.Repeat(" words", 100))), from("assistant", "pong"))
	}
	return history[:len(history)-1]
}

var thoughtfulPong = fakemodel.Always(fakemodel.Reply{Reasoning: "Thinking it over.", Text: []string{"pong"}})

func TestAReplayedHistoryIsServedFromClaudesCache(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*fakemodel.Model) harness.Config{
		"subscription": func(m *fakemodel.Model) harness.Config { return harness.Profile(m.FirstParty("claude")) },
		"key": func(m *fakemodel.Model) harness.Config {
			cli := m.CLI("claude").SignedOut()
			cli.Env["ANTHROPIC_API_KEY"] = fakemodel.Key
			return harness.Profile(cli)
		},
		"older model": func(m *fakemodel.Model) harness.Config {
			return harness.Profile(m.CLI("claude"), harness.Config{"model": "claude-haiku-4-5"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fakemodel.New(t, thoughtfulPong)
			profile := prepare(model)
			profile["parked"] = 0
			b := serve(t, harness.Config{"default": profile})
			for _, turns := range []int{7, 8} {
				b.say(talk(completions, chatOf("tea", turns)...))
			}
			assert.Greater(t, fakemodel.CachedShare(model.Requests()), 0.8)
			if name == "subscription" { // so long a history is loaded from a file
				b.say(talk(completions, chatOf("tea", 50)...))
				b.say(talk(completions, chatOf("tea", 51)...))
				assert.Greater(t, fakemodel.CachedShare(model.Requests()), 0.95)
			}

			loop := chatOf("coffee", 1)
			for i := range 8 {
				id := fmt.Sprint("c", i)
				loop = append(loop,
					object{"role": "assistant", "tool_calls": []object{{"id": id, "function": object{"name": "look", "arguments": "{}"}}}},
					object{"role": "tool", "tool_call_id": id, "content": strings.Repeat("row ", 150)})
			}
			b.say(ask("", tools("look"), conversationOf(loop[:len(loop)-2]...)))
			b.say(ask("", tools("look"), conversationOf(loop...)))
			assert.Greater(t, fakemodel.CachedShare(model.Requests()), 0.8)
		})
	}
}

func TestACacheMarkThatTheProviderRefusesIsLeftOut(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude", func(request *fakemodel.Request) fakemodel.Reply {
		if gjson.GetBytes(request.Body, "messages.#(role==\"assistant\").content.0.cache_control").Exists() {
			return fakemodel.Refuse(400, "A maximum of 4 blocks with cache_control may be provided.")
		}
		return fakemodel.Say("pong")
	})
	assert.Equal(t, "pong", b.say(talk(completions, chatOf("tea", 2)...)))
	before := len(model.Requests())
	assert.Greater(t, before, 1)
	assert.Equal(t, "pong", b.say(talk(completions, chatOf("coffee", 2)...)))
	assert.Len(t, model.Requests(), before+1)
}

func TestATurnThatIsAskedAgainOrEditedKeepsWhatCameBefore(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude", thoughtfulPong)
	for turns := range 3 {
		b.say(talk(completions, chatOf("tea", turns+1)...))
	}
	first := model.Last()
	b.say(talk(completions, chatOf("tea", 3)...))
	assert.JSONEq(t, string(first.Body), string(model.Last().Body))

	b.say(talk(completions, append(chatOf("tea", 2)[:2], from("user", "Rather coffee."))...))
	require.Len(t, model.Last().Turns, 3)
	assert.Equal(t, "Thinking it over.", model.Last().Turns[1].Reasoning)
	assert.False(t, model.Last().Contains("tea1") || model.Last().Contains("tea2"))
}

func TestAProcessThatIsUsedAgainSendsWhatANewOneWouldAndOnlyForItsCaller(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude", thoughtfulPong, harness.Config{"parked": 1})
	process := func() string { return model.Last().Header.Get("X-Claude-Code-Session-Id") }
	sent := func() (body object) {
		require.NoError(t, json.Unmarshal(model.Last().Body, &body))
		delete(body, "metadata")
		return body
	}
	other := b.Token("other", "read", "submit")
	for _, later := range []string{ask("A new topic."), talk(completions, chatOf("coffee", 3)...)} {
		b.say(ask("", object{"reasoning_effort": "high", "max_tokens": 5000},
			conversationOf(append(chatOf("secret", 2), showing(fakemodel.Picture))...)))
		used := process()
		require.NotEmpty(t, used)
		b.say(later)
		require.Equal(t, used, process())
		again := sent()

		require.Equal(t, 200, b.Do(other, "POST", completions, later).Status)
		assert.NotEqual(t, used, process())
		assert.Equal(t, sent(), again)
	}
}
