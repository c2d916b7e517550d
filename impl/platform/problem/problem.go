// Package problem is the one error type that callers see.
package problem

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/models"
)

// StatusClientLeft is logged for a request whose caller did not wait for the answer.
const StatusClientLeft = 499

// Error is a refusal or failure as the API reports it.
type Error struct {
	Status int
	Code   string
	// Message says what happened and what to do next.
	Message string
	// JobID names the job that the request made, if it made one.
	JobID string
	// RetryAfter is how long to wait before trying again. Zero is unknown.
	RetryAfter time.Duration
	// NoRetry tells SDKs, which repeat most 409s, 429s and 5xxs by themselves, that repeating will not help.
	NoRetry bool
	// Cause is logged and never sent.
	Cause error
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// New formats the message as fmt.Sprintf does.
func New(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...), NoRetry: status == http.StatusConflict}
}

// Invalid is a 400 whose message names the field at fault.
func Invalid(format string, args ...any) *Error {
	return New(http.StatusBadRequest, "invalid_request", format, args...)
}

// NotFound is the answer for what does not exist and, alike, for what belongs to someone else.
func NotFound(what string) *Error {
	return New(http.StatusNotFound, "not_found", "There is no such %s.", what)
}

// OrNotFound turns a query's failure to find its one row into NotFound, and leaves any other error as it is.
func OrNotFound(err error, what string) error {
	if models.NotFound(err) {
		return NotFound(what)
	}
	return err
}

// TooMany is a 429 with Retry-After.
func TooMany(wait time.Duration, code, format string, args ...any) *Error {
	refusal := New(http.StatusTooManyRequests, code, format, args...)
	refusal.RetryAfter = wait
	return refusal
}

// From returns err as an Error. Anything unexpected becomes a 500 that says nothing of its cause.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, context.Canceled) {
		return New(StatusClientLeft, "request_canceled", "The request was canceled.")
	}
	if errors.Is(err, models.ErrUnavailable) {
		return &Error{
			Status: http.StatusServiceUnavailable, Code: "database_unavailable", RetryAfter: 2 * time.Second, Cause: err,
			Message: "The database is down or its disk is full. Try again, with the same Idempotency-Key if there was one.",
		}
	}
	internal := New(http.StatusInternalServerError, "internal_error",
		"Switchboard failed. Its log has the cause under this request's id.")
	internal.Cause = err
	return internal
}
