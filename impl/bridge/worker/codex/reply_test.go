package codex

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

func FuzzWhateverCodexPrintsIsAnAnswerOrAFailure(f *testing.F) {
	f.Add([]byte(`{"method":"item/agentMessage/delta","params":{"itemId":"a","delta":"Hi"}}
{"method":"rawResponseItem/completed","params":{"item":{"type":"function_call","call_id":"c","name":"f","arguments":"{}"}}}
{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":{"usedPercent":100,"resetsAt":1}}}}
{"method":"error","params":{"willRetry":true,"error":{"message":"x","codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":429}}}}}
{"method":"turn/completed","params":{"turn":{"status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}}}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		r := &reply{
			thread: &thread{conn: &conn{program: program.New(product, worker.Settings{}, nil)}},
			limits: limits{
				worker: &Worker{overage: worker.NewOverageGuard(worker.Settings{})}, report: func(worker.Quota) {},
			},
			names: worker.NewNames(turn.Request{}, nil),
		}
		for line := range bytes.Lines(output) {
			if m := parseMessage(line); m != nil {
				if err := r.take(m.Method, &m.Params); err != nil {
					require.ErrorAs(t, err, new(*turn.Failure))
				}
			}
		}
		for _, call := range r.answer.Answer(false, r.usage).Calls {
			require.NotEmpty(t, call.ID)
		}
	})
}

func TestSilenceIsAStallOnlyWhenCodexOwesUsText(t *testing.T) {
	r := &reply{thread: &thread{}}
	for _, step := range []struct {
		method, item string
		untimed      bool
	}{
		{"item/completed", "userMessage", false},
		{"item/started", "reasoning", true},
		{"item/completed", "reasoning", true},
		{"item/started", "agentMessage", false},
		{"item/completed", "agentMessage", true},
	} {
		require.NoError(t, r.take(step.method, &params{Item: item{Type: step.item}}))
		require.Equal(t, step.untimed, r.mayBeSilent, step)
	}
}
