package gateway

import (
	"cmp"
	"context"
	"net/http"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// countTokensPath is Anthropic's, and is not served. Its clients fall back on an estimate of their own.
const countTokensPath = "/v1/messages/count_tokens"

var errNoTokenCount = problem.New(http.StatusNotFound, "unknown_route",
	"This route is not supported. Tokens cannot be counted ahead, since neither CLI counts without calling the model. "+
		"Each answer's usage has the real count.")

// anthropicTypes are those that differ from OpenAI's.
var anthropicTypes = map[int]string{
	http.StatusNotFound:              "not_found_error",
	http.StatusRequestEntityTooLarge: "request_too_large",
	http.StatusInternalServerError:   "api_error",
	http.StatusBadGateway:            "api_error",
	http.StatusServiceUnavailable:    "api_error",
	http.StatusGatewayTimeout:        "timeout_error",
}

// AnthropicEnvelope is an error as the contract's AnthropicError. Handlers need it only inside a stream.
func AnthropicEnvelope(ctx context.Context, err error) api.AnthropicError {
	failure := explain(ctx, err)
	return api.AnthropicError{Type: api.AnthropicErrorTypeError, RequestID: RequestOf(ctx).ID,
		Error: api.AnthropicErrorDetail{
			Type:    cmp.Or(anthropicTypes[failure.Status], errorType(failure.Status)),
			Message: failure.Message,
			Details: api.AnthropicErrorCode{ErrorCode: failure.Code, JobID: failure.JobID},
		}}
}
