package gateway

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

const jobHeader = "X-Bridge-Job-Id"

// StrictOptions converts to the StrictGinServerOptions of every generated package.
// Without it, generated code answers with the raw text of any error.
var StrictOptions = struct {
	RequestErrorHandlerFunc  func(*gin.Context, error)
	HandlerErrorFunc         func(*gin.Context, error)
	ResponseErrorHandlerFunc func(*gin.Context, error)
}{failBody, fail, fail}

// StrictMiddleware hands each handler a copy of Gin's context. Gin reuses the original for another request,
// while the database driver may still be watching it.
var StrictMiddleware = []func(next strictHandler, operationID string) strictHandler{
	func(next strictHandler, _ string) strictHandler {
		return func(c *gin.Context, request any) (any, error) { return next(c.Copy(), request) }
	},
}

type strictHandler = func(*gin.Context, any) (any, error)

// FailParameter is the ErrorHandler of every generated package's GinServerOptions.
func FailParameter(c *gin.Context, err error, _ int) {
	fail(c, problem.Invalid("%.300s.", err))
}

// failBody reports what passes the contract and still does not fit a Go type, such as 1.0 or 1e30 for an integer.
func failBody(c *gin.Context, err error) {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		fail(c, problem.Invalid("%s: the value does not fit the type %s.", mismatch.Field, mismatch.Type))
		return
	}
	if offset, ok := errors.AsType[base64.CorruptInputError](err); ok {
		fail(c, problem.Invalid("attachments: a file's data is not base64 with padding, at its character %d.",
			int64(offset)+1))
		return
	}
	fail(c, problem.Invalid("The body does not fit the contract: %.200s.", err))
}

func fail(c *gin.Context, err error) {
	c.Abort()
	if c.Writer.Written() {
		return // only a client that has left fails a response part-way
	}
	failure := explain(c.Request.Context(), err)
	_ = c.Error(failure) // kept for the log; it returns its argument
	if failure.Status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", "Bearer")
	}
	if failure.RetryAfter > 0 {
		c.Header("Retry-After", strconv.Itoa(int(math.Ceil(failure.RetryAfter.Seconds()))))
	}
	if failure.NoRetry {
		c.Header("X-Should-Retry", "false")
	}
	if failure.JobID != "" {
		c.Header(jobHeader, failure.JobID)
	}
	if ctx := c.Request.Context(); RequestOf(ctx).anthropicErrors {
		c.JSON(failure.Status, AnthropicEnvelope(ctx, failure))
	} else {
		c.JSON(failure.Status, Envelope(ctx, failure))
	}
}

// explain returns the error to report. For a canceled request that is why it was canceled, such as a revoked token.
func explain(ctx context.Context, err error) *problem.Error {
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return problem.From(err)
}

// Envelope is an error as the contract's Error. Handlers need it only inside a stream.
func Envelope(ctx context.Context, err error) api.Error {
	failure := explain(ctx, err)
	return api.Error{Error: api.ErrorDetail{
		Code:      failure.Code,
		Message:   failure.Message,
		Type:      errorType(failure.Status),
		RequestID: RequestOf(ctx).ID,
		JobID:     failure.JobID,
	}}
}

func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusForbidden:
		return "permission_error"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status >= http.StatusInternalServerError:
		return "server_error"
	default:
		return "invalid_request_error"
	}
}
