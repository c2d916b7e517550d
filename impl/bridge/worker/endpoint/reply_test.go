package endpoint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

func FuzzWhateverAServerStreamsIsAnAnswerOrAFailure(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"reasoning":"Hm.","content":"Hi"}}]}
{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}},{"index":1,"function":{"name":"g"}}]}}]}
{"choices":[{"delta":{"content":"So","tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"finish_reason":"length"}]}
{"usage":{"prompt_tokens":3,"completion_tokens":-1}}`)
	f.Add(`{"error":{"code":429,"message":"Slow down."}}`)
	f.Fuzz(func(t *testing.T, events string) {
		var streamed strings.Builder
		r := &reply{out: turn.AnswerBuilder{Emit: func(event turn.Event) {
			if event.Kind == turn.EventText {
				streamed.WriteString(event.Text)
			}
		}}}
		for event := range strings.Lines(events) {
			if err := (&Worker{settings: &Settings{}}).take(r, event); err != nil {
				require.ErrorAs(t, err, new(*turn.Failure))
				return
			}
		}
		answer := r.answer()
		require.Equal(t, streamed.String(), answer.Text)
		require.GreaterOrEqual(t, answer.Usage.Output, 0)
		for _, call := range answer.Calls {
			require.NotEmpty(t, call.ID)
			require.NotEmpty(t, call.Name)
		}
	})
}
