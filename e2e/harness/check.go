package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/spec"
)

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

var ours = sync.OnceValue(func() *Contract {
	document, err := spec.GetSpec()
	if err == nil {
		document.OpenAPI = "3.0.3" // selects the quick validator, which knows every keyword that we use
		var contract *Contract
		if contract, err = NewContract(document); err == nil {
			return contract
		}
	}
	panic(err)
})

// Contract is an OpenAPI document that responses can be held to.
type Contract struct {
	document *openapi3.T
	router   routers.Router

	mu        sync.Mutex
	succeeded map[string]bool
}

// NewContract serves a document at any address.
func NewContract(document *openapi3.T) (*Contract, error) {
	document.Servers = nil
	router, err := gorillamux.NewRouter(document)
	return &Contract{document: document, router: router, succeeded: map[string]bool{}}, err
}

// Succeeded reports whether an operation has given a 2xx response.
func (c *Contract) Succeeded(operationID string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.succeeded[operationID]
}

// Check returns a transport that fails the test when a response is outside the contract.
func Check(tb testing.TB, contract *Contract, next http.RoundTripper) http.RoundTripper {
	return checker{tb, contract, next}
}

type checker struct {
	tb       testing.TB
	contract *Contract
	next     http.RoundTripper
}

func (c checker) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	route, parameters, unrouted := c.contract.router.FindRoute(request)
	if err != nil || unrouted != nil {
		return response, err
	}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, PathParams: parameters, Route: route,
		},
		Status: response.StatusCode,
		Header: response.Header,
		Options: &openapi3filter.Options{
			IncludeResponseStatus: true,
			ExcludeResponseBody:   !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json"),
		},
	}
	if !input.Options.ExcludeResponseBody {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		input.SetBodyBytes(body)
	}
	if err := openapi3filter.ValidateResponse(request.Context(), input); err != nil {
		c.tb.Errorf("%s %s: %v", request.Method, request.URL.Path, err)
	}
	assert.NotEqual(c.tb, http.StatusInternalServerError, response.StatusCode, "%s %s", request.Method, request.URL.Path)
	if response.StatusCode < http.StatusMultipleChoices {
		c.contract.mu.Lock()
		defer c.contract.mu.Unlock()
		c.contract.succeeded[route.Operation.OperationID] = true
	}
	return response, nil
}

// DecodeAs requires that JSON fits one of our contract's schemas, and returns it. It is for the events of a stream.
func DecodeAs[T any](tb testing.TB, schema, text string) T {
	tb.Helper()
	var loose any
	require.NoError(tb, json.Unmarshal([]byte(text), &loose), text)
	require.NoError(tb, ours().document.Components.Schemas[schema].Value.VisitJSON(loose))
	var typed T
	require.NoError(tb, json.Unmarshal([]byte(text), &typed))
	return typed
}
