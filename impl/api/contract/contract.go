// Package contract reads the embedded OpenAPI document: what each operation demands, and whether a request fits it.
package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
)

const defaultMaxBodyBytes = 1 << 20

// The listeners that can serve an operation.
const (
	ListenerMain   = "main"
	ListenerPublic = "public"
)

// The allowances that an operation can draw on. Each is counted apart, so a flood of reads cannot block a cancel.
const (
	RateOrdinary = "ordinary"
	RateControl  = "control"
	RateLease    = "lease"
	RateSender   = "sender"
	RateNone     = "none"
)

// The dialects of errors, whose shapes are the contract's Error and AnthropicError.
const (
	ErrorsOpenAI    = "openai"
	ErrorsAnthropic = "anthropic"
)

// Policy is an operation's x-policy. The contract's description explains each key.
type Policy struct {
	Listener     string `json:"listener"`
	Errors       string `json:"errors"`
	Rate         string `json:"rate"`
	MaxBodyBytes int64  `json:"maxBodyBytes"`
	CarriesFiles bool   `json:"carriesFiles"`
	NullIsAbsent bool   `json:"nullIsAbsent"`
	AnyQuery     bool   `json:"anyQuery"`
	AnyOrigin    bool   `json:"anyOrigin"`
}

// Operation is one method on one path.
type Operation struct {
	Policy
	ID string
	// Scopes lists the sets of scopes of which a caller must hold one whole. It is empty when no token is needed.
	Scopes [][]string

	route *routers.Route
	// body is the schema of the JSON body. It is nil when the operation takes none, or takes another media type.
	body *openapi3.Schema
}

// Contract holds the operations by method and Gin path, such as "GET /v1/bridge/jobs/:id".
type Contract map[string]*Operation

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// New fails unless every operation declares its scopes, listener and error dialect.
func New(document *openapi3.T) (Contract, error) {
	contract := Contract{}
	for path, item := range document.Paths.Map() {
		for method, declared := range item.Operations() {
			// For a document that says 3.1, kin-openapi compiles each schema again on every request.
			// Its built-in validator costs a fiftieth of that, and a test keeps us to the keywords that it knows.
			route := &routers.Route{
				Spec: &openapi3.T{OpenAPI: "3.0.3"}, Path: path, PathItem: item, Method: method, Operation: declared,
			}
			operation, err := newOperation(route)
			if err != nil {
				return nil, fmt.Errorf("the contract's %s %s: %w", method, path, err)
			}
			contract[method+" "+pathParameter.ReplaceAllString(path, ":$1")] = operation
		}
	}
	return contract, nil
}

func newOperation(route *routers.Route) (*Operation, error) {
	declared := route.Operation
	operation := &Operation{ID: declared.OperationID, route: route}
	if declared.Security == nil {
		return nil, errors.New("it declares no security; one that needs no token says `security: []`")
	}
	for _, requirement := range *declared.Security {
		if len(requirement["token"]) == 0 {
			return nil, errors.New("a security entry names no scope")
		}
		operation.Scopes = append(operation.Scopes, requirement["token"])
	}
	if body := declared.RequestBody; body != nil {
		if media := body.Value.Content["application/json"]; media != nil {
			operation.body = media.Schema.Value
		}
	}
	return operation, operation.read(declared.Extensions["x-policy"])
}

func (p *Policy) read(extension any) error {
	encoded, err := json.Marshal(extension)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(p); err != nil {
		return fmt.Errorf("x-policy: %w", err)
	}
	p.Rate = cmp.Or(p.Rate, RateOrdinary)
	p.MaxBodyBytes = cmp.Or(p.MaxBodyBytes, defaultMaxBodyBytes)
	return errors.Join(
		oneOf("listener", p.Listener, ListenerMain, ListenerPublic),
		oneOf("errors", p.Errors, ErrorsOpenAI, ErrorsAnthropic),
		oneOf("rate", p.Rate, RateOrdinary, RateControl, RateLease, RateSender, RateNone),
	)
}

func oneOf(key, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("x-policy.%s must be one of %v", key, choices)
	}
	return nil
}

// Allows reports whether a caller who has the given scopes may use the operation.
func (o *Operation) Allows(has func(scope string) bool) bool {
	return len(o.Scopes) == 0 || slices.ContainsFunc(o.Scopes, func(needed []string) bool {
		return !slices.ContainsFunc(needed, func(scope string) bool { return !has(scope) })
	})
}

// TakesBody reports whether the operation reads a request body.
func (o *Operation) TakesBody() bool { return o.route.Operation.RequestBody != nil }
