package turn_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// filtered passes text through a filter in random pieces.
func filtered(random *rand.Rand, request turn.Request, text string) (string, error) {
	var out turn.AnswerBuilder
	filter := turn.NewFilter(request, &out)
	for text != "" {
		n := 1 + random.IntN(min(len(text), 5))
		filter.Add(turn.Event{Kind: turn.EventText, Text: text[:n]})
		text = text[n:]
	}
	_, fault := filter.Close(false)
	return out.Answer(false, turn.Usage{}).Text, fault
}

func TestStopStringsCutTheSameHoweverTheTextIsSplit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(longest int) string {
		letters := make([]byte, 1+random.IntN(longest))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 5000 {
		text, stops := word(30), []string{word(5), word(5)}
		want := text
		for end := 1; end <= len(text) && want == text; end++ {
			for _, stop := range stops {
				if before, found := strings.CutSuffix(text[:end], stop); found && len(before) < len(want) {
					want = before
				}
			}
		}
		got, _ := filtered(random, turn.Request{Stop: stops}, text)
		require.Equal(t, want, got, "%q with %q", text, stops)
	}
}

func TestAFenceIsStrippedHoweverTheTextIsSplit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	const object = "{\"code\": \"```go\\n` \"}"
	asJSON := turn.Request{Format: turn.Format{Kind: turn.FormatJSONObject}}
	for range 100 {
		for _, text := range []string{
			object, "```json\n" + object + "\n```", "\r\n```JSON\r\n" + object + "\r\n```\r\n", "```" + object + "```",
		} {
			got, fault := filtered(random, asJSON, text)
			require.NoError(t, fault)
			require.Equal(t, object, got) //nolint:testifylint // the very bytes matter
		}
		got, fault := filtered(random, asJSON, "Here it is: "+object)
		require.Error(t, fault)
		require.Empty(t, got, "what cannot become JSON is held back, so that it can be asked for again")
	}
}

func FuzzTheFilterIgnoresHowTextIsSplit(f *testing.F) {
	f.Add("```json\n{\"a\": \"``\"}\n```", "never", true, uint64(1))
	f.Add("One. Twö. Three.", "ö.", false, uint64(2))
	f.Fuzz(func(t *testing.T, text, stop string, asJSON bool, seed uint64) {
		request := turn.Request{Stop: []string{stop}}
		if asJSON {
			request.Format.Kind = turn.FormatJSONObject
		}
		var out turn.AnswerBuilder
		whole := turn.NewFilter(request, &out)
		whole.Add(turn.Event{Kind: turn.EventText, Text: text})
		_, wantFault := whole.Close(false)

		got, fault := filtered(rand.New(rand.NewPCG(seed, 0)), request, text)
		require.Equal(t, out.Answer(false, turn.Usage{}).Text, got)
		require.Equal(t, wantFault, fault)
	})
}
