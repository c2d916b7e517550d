package claude

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

func FuzzWhateverClaudePrintsIsAnAnswerOrAFailure(f *testing.F) {
	f.Add([]byte(`{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"f"}}}
{"type":"stream_event","event":{"type":"content_block_delta","index":1,"delta":{"partial_json":"{}"}}}
{"type":"stream_event","event":{"type":"content_block_stop","index":1}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1}}`))
	f.Add(
		[]byte(
			`{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"},{"type":"tool_use","name":"f","input":{}}]}}
{"type":"result","is_error":true,"api_error_status":429,"result":"x"}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		c := newConversation(worker.Inference{}, worker.Settings{}, nil)
		r := &reply{
			session: &session{conn: conn{program: program.New(product, worker.Settings{}, nil)}}, conversation: c,
			calls: map[int]int{},
		}
		for data := range bytes.Lines(output) {
			if l := parseLine(data); l != nil {
				if err := r.take(l); err != nil {
					require.ErrorAs(t, err, new(*turn.Failure))
				}
			}
		}
		for _, call := range r.whole().Calls {
			require.NotEmpty(t, call.ID)
		}
	})
}
