package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
	"github.com/switchboard/switchboard/impl/platform/retryafter"
)

// maxErrorBytes is the most of a failed response that is read.
const maxErrorBytes = 1 << 20

// CodeUnexpected is the code of an answer that is not Switchboard's, such as a proxy's error page.
const CodeUnexpected = "unexpected_response"

// Error is a request that the server refused or failed.
type Error struct {
	api.ErrorDetail
	// Status is the HTTP status. It is 200 for a failure in the middle of a stream.
	Status int
	// RetryAfter is how long the server asks us to wait. Zero is unknown.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message + " (" + e.Code + ")" }

// Code returns the code of the *Error in err's chain, such as "not_found", or "" when there is none.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// checked turns every response that carries no result into an *Error.
type checked struct{ next client.HttpRequestDoer }

func (c checked) Do(request *http.Request) (*http.Response, error) {
	response, err := c.next.Do(request)
	if err != nil || succeeded(request, response) {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if err != nil {
		return nil, err
	}

	// The inbox's 502 is a receipt: the message is stored, and its mail will be tried again.
	var receipt api.InboxReceipt
	if response.StatusCode == http.StatusBadGateway && json.Unmarshal(body, &receipt) == nil && receipt.ID != "" {
		kept := *response
		kept.Body = io.NopCloser(bytes.NewReader(body))
		return &kept, nil
	}

	refusal := decodeError(response.StatusCode, body)
	if refusal == nil {
		refusal = &Error{Status: response.StatusCode, ErrorDetail: api.ErrorDetail{
			Code: CodeUnexpected, Message: fmt.Sprintf("%s answered %s: %.200q", request.URL.Host, response.Status, body),
		}}
	}
	refusal.RetryAfter = retryafter.Wait(response.Header)
	return nil, refusal
}

// succeeded is false for a 200 that another kind of server gave, since the generated client would find no result in it.
func succeeded(request *http.Request, response *http.Response) bool {
	if response.StatusCode == http.StatusNoContent || response.StatusCode == http.StatusNotModified {
		return true
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return false
	}
	switch media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); media {
	case "application/json", "application/x-ndjson", "application/yaml", "text/event-stream":
		return true
	case "application/octet-stream":
		return response.Header.Get("Content-Disposition") != "" // an attachment
	default:
		operation := path.Base(request.URL.Path)
		return operation == "metrics" || operation == "mcp" // text, and a notification's empty 202
	}
}

// decodeError returns nil unless data is the contract's Error.
func decodeError(status int, data []byte) *Error {
	var envelope api.Error
	if json.Unmarshal(data, &envelope) == nil && envelope.Error.Code != "" {
		return &Error{ErrorDetail: envelope.Error, Status: status}
	}
	return nil
}
