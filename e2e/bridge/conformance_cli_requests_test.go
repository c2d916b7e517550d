//go:build integration

package bridge_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

func TestClaudeIsAskedForTheCallersModelAndNoOther(t *testing.T) {
	t.Parallel()
	b, model := serveFirstParty(t, "claude", fakemodel.Always(fakemodel.Say("ok")))
	b.say(ask("Hi", tools("weigh")))
	assert.NotContains(t, string(model.Last().Body), `"fallbacks"`)
	assert.Contains(t, string(model.Last().Body), `"eager_input_streaming":true`)

	for _, name := range []string{"claude-opus-4-1", "claude-haiku-4-5", "claude-sonnet-4-5"} {
		before := len(model.Requests())
		b.say(ask("Hi", onModel(name), object{"max_tokens": 1024}))
		assert.Len(t, model.Requests(), before+1, "no hidden call")
		assert.Equal(t, name, model.Last().Model)
		assert.NotContains(t, string(model.Last().Body), "budget_tokens")
	}
	b.say(ask("Hi", onModel("opus"), object{"max_tokens": 1024}))
	assert.Contains(t, string(model.Last().Body), `"adaptive"`, "a model with no budget still thinks")
}

func TestCodexsCommentaryIsNotPartOfItsAnswer(t *testing.T) {
	t.Parallel()
	beforeCall := fakemodel.Use("weigh", "{}")
	beforeCall.Commentary = "I will weigh it."
	b, model := serveModel(t, "codex", fakemodel.Sequence(
		fakemodel.Reply{Commentary: `{"legs":0}`, Text: []string{`{"legs":8}`}}, beforeCall,
		fakemodel.Reply{Commentary: "Let me see.", Text: []string{"Heavy."}},
	))
	asJSON := object{"response_format": object{"type": "json_object"}}
	assert.JSONEq(t, `{"legs":8}`, b.stream(ask("Spider?", asJSON, streamed)).text())

	calling := b.complete(ask("Weigh.", tools("weigh"))).Choices[0].Message
	assert.Equal(t, "I will weigh it.", *calling.Content)
	assert.Equal(t, "Heavy.", b.say(ask("", tools("weigh"), conversationOf(
		hello, object{"role": "assistant", "content": "Hello."}, object{"role": "user", "content": "Weigh."},
		object{"role": "assistant", "content": calling.Content, "tool_calls": calling.ToolCalls},
		object{"role": "tool", "tool_call_id": calling.ToolCalls[0].ID, "content": "12 kg"},
	))))
	phases := func() []string {
		return regexp.MustCompile(`"(commentary|final_answer)"`).FindAllString(string(model.Last().Body), -1)
	}
	assert.Equal(t, []string{`"final_answer"`, `"commentary"`}, phases())

	b.respond("", object{"input": []object{
		hello, {"role": "assistant", "content": "One moment.", "phase": "commentary"},
		{"role": "assistant", "content": "Hello.", "phase": "final_answer"}, hello,
	}})
	assert.Equal(t, []string{`"commentary"`, `"final_answer"`}, phases())
}

// noisyPicture is a PNG that does not compress, as a data URL.
func noisyPicture(t *testing.T, width, height int) string {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	if width >= height { // a tall one is left plain, to stay within the limit on bytes
		_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	}
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, picture))
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())
}

func TestALargePictureInAReplayedResultIsShrunk(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, fakemodel.Always(fakemodel.Say("ok")))
		for _, picture := range []string{noisyPicture(t, 2700, 2000), noisyPicture(t, 800, 9000)} {
			result := showing(picture)
			result["role"], result["tool_call_id"] = "tool", "c1"
			calling := object{
				"role":       "assistant",
				"tool_calls": []object{{"id": "c1", "function": object{"name": "look", "arguments": "{}"}}},
			}
			assert.Equal(t, "ok", b.say(ask("", tools("look"), conversationOf(hello, calling, result))))

			sent := model.Last().Last().Results[0].Images
			require.Len(t, sent, 1)
			_, data, _ := strings.Cut(sent[0], ",")
			size, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
			require.NoError(t, err)
			assert.LessOrEqual(t, size.Height, 8000)
			if worker == "claude" {
				assert.LessOrEqual(t, len(data), 5<<20)
			}
		}
	})
}
