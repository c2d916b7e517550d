package endpoint

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

func serve(t *testing.T, handler http.HandlerFunc) *Worker {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	settings := worker.Settings{Model: "m", StallTimeout: time.Minute, Own: &Settings{BaseURL: server.URL, Concurrency: 1}}
	return newWorker(settings, nil, nil).(*Worker)
}

func streaming(choices ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, choice := range choices {
			_, _ = fmt.Fprintf(w, "data: {\"choices\": [%s]}\n\n", choice)
		}
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}

func requireFailure(t *testing.T, err error, code turn.FailureCode, says string) {
	t.Helper()
	var failure *turn.Failure
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, code, failure.Code, failure.Message)
	assert.Contains(t, failure.Message, says)
}

func TestAnAnswerThatBreaksOffIsNotTakenAsWhole(t *testing.T) {
	t.Parallel()
	ending := func(reason string) (turn.Answer, error) {
		w := serve(t, streaming(`{"delta": {"content": "Half"}, "finish_reason": "`+reason+`"}`))
		return w.Infer(t.Context(), worker.Inference{})
	}
	for _, reason := range []string{"error", "abort", "aborted", "insufficient_system_resource"} {
		_, err := ending(reason)
		requireFailure(t, err, turn.FailProvider, reason)
	}
	for reason, finish := range map[string]any{"model_length": turn.FinishLength, "length": turn.FinishLength, "eos": turn.FinishStop} {
		answer, err := ending(reason)
		require.NoError(t, err)
		assert.Equal(t, finish, answer.Finish, reason)
	}
}

func TestContentMayBeAListOfParts(t *testing.T) {
	t.Parallel()
	answer, err := serve(t, streaming(
		`{"delta": {"content": null}}`,
		`{"delta": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]}}`,
		`{"delta": {"content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Good "}]}}`,
		`{"delta": {"content": "day."}, "finish_reason": "stop"}`,
	)).Infer(t.Context(), worker.Inference{})
	require.NoError(t, err)
	assert.Equal(t, []string{"Hm.", "Good day."}, []string{answer.Reasoning, answer.Text})
}

func TestARefusalIsNamedByWhatItMeans(t *testing.T) {
	t.Parallel()
	saying := func(text string) string { return fmt.Sprintf(`{"error": {"message": %q}}`, text) }
	passedOn := func(raw string) string {
		return fmt.Sprintf(`{"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": %q}}}`, raw)
	}
	for _, c := range []struct {
		status int
		body   string
		code   turn.FailureCode
		says   string
	}{
		{400, saying("the prompt is longer than the context length currently available"), turn.FailContextLength, "longer"},
		{400, "[" + saying("The count (9) exceeds the maximum number of tokens allowed (8).") + "]", turn.FailContextLength, "(9)"},
		{400, passedOn(saying("prompt is too long")), turn.FailContextLength, "error: prompt is too long"},
		{400, passedOn("No such voice"), turn.FailRejected, "No such voice"},
		{400, "[" + saying("Please pass a valid API key") + "]", turn.FailSignedOut, "api_key"},
		{400, saying("The tool's schema is missing api_key."), turn.FailRejected, "schema"},
		{403, saying("Key limit exceeded (total limit)."), turn.FailQuota, "total limit"},
		{403, saying("This key is disabled."), turn.FailSignedOut, "disabled"},
		{403, saying("Country, region, or territory not supported"), turn.FailCLIError, "region"},
		{403, saying("a/b requires moderation. Your input was flagged."), turn.FailRejected, "flagged"},
		{404, saying("No endpoints found that support tool use."), turn.FailRejected, "tool use"},
		{404, saying("No endpoints found for a/b:free."), turn.FailModelNotFound, "a/b:free"},
		{200, `{"error": {"message": "Slow down.", "code": 429}}`, turn.FailRateLimited, "Slow down."},
	} {
		w := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) })
		_, err := w.Infer(t.Context(), worker.Inference{})
		requireFailure(t, err, c.code, c.says)
		_, err = w.Embed(t.Context(), worker.EmbeddingRequest{Texts: []string{"tea"}})
		requireFailure(t, err, c.code, c.says)
	}
}

func TestAWaitMayBeAskedForInSecondsOrAsADate(t *testing.T) {
	t.Parallel()
	retryAt := func(header string) time.Time {
		w := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		_, err := w.Infer(t.Context(), worker.Inference{})
		var failure *turn.Failure
		require.ErrorAs(t, err, &failure)
		return failure.RetryAt
	}
	tomorrow := time.Now().UTC().Add(24 * time.Hour)
	assert.WithinDuration(t, tomorrow, retryAt("86400"), time.Hour)
	assert.WithinDuration(t, tomorrow, retryAt(tomorrow.Format(http.TimeFormat)), time.Hour)
	for _, useless := range []string{"", "soon", "-5", "1800000000", "Mon, 02 Jan 2006 15:04:05 GMT"} {
		assert.Zero(t, retryAt(useless), useless)
	}
}

func TestAModelsDemandIsMetAndRememberedForThatModelAlone(t *testing.T) {
	t.Parallel()
	request := turn.Request{MaxTokens: 9, Messages: []turn.Message{
		{Role: turn.RoleUser, Parts: []turn.Part{{Text: "Weigh it."}}},
		{Role: turn.RoleAssistant, Calls: []turn.Call{{ID: "a", Name: "weigh", Arguments: "{}"}}},
		{Role: turn.RoleTool, CallID: "a", Parts: []turn.Part{{Text: "2 kg"}}},
	}}
	for _, c := range []struct{ refusal, path, want string }{
		{"'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "max_completion_tokens", "9"},
		{"The `reasoning_content` in the thinking mode must be passed back to the API.", "messages.#.reasoning_content", `[" "]`},
		{
			"Function call is missing a thought_signature in functionCall parts.",
			"messages.1.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`,
		},
	} {
		var sent atomic.Int32
		w := serve(t, func(w http.ResponseWriter, r *http.Request) {
			sent.Add(1)
			body, _ := io.ReadAll(r.Body)
			met := gjson.GetBytes(body, c.path).Raw == c.want
			assert.NotEqual(t, gjson.GetBytes(body, "max_tokens").Exists(), gjson.GetBytes(body, "max_completion_tokens").Exists())
			if model := gjson.GetBytes(body, "model").Str; model == "m" && met || model == "plain" && !met {
				streaming(`{"delta": {"content": "Done."}}`)(w, r)
				return
			}
			http.Error(w, fmt.Sprintf(`{"error": {"message": %q}}`, c.refusal), http.StatusBadRequest)
		})
		requests := func(model string) (int32, error) {
			sent.Store(0)
			request.Model = model
			_, err := w.Infer(t.Context(), worker.Inference{Request: request})
			return sent.Load(), err
		}
		for _, step := range []struct {
			model    string
			requests int32
		}{{"m", 2}, {"m", 1}, {"plain", 1}} {
			count, err := requests(step.model)
			require.NoError(t, err)
			assert.Equal(t, step.requests, count, c.refusal)
		}
		count, err := requests("never content")
		requireFailure(t, err, turn.FailRejected, c.refusal)
		assert.EqualValues(t, 2, count)
	}
}
