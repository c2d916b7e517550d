package contract_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"
)

const jsonType = "application/json"

// object is JSON of any shape, which is the point here.
type object = map[string]any

// request is one call of an operation.
type request struct {
	route      *routers.Route
	token      string
	parameters object
	// mediaType is empty when there is no body. Any other than JSON has a string for its body.
	mediaType string
	body      any
}

func (r request) String() string {
	return fmt.Sprintf("%s %s with %.1000q and %.3000q", r.route.Method, r.route.Path, fmt.Sprint(r.parameters),
		r.bodyText())
}

func (r request) declaredParameters() openapi3.Parameters {
	return slices.Concat(r.route.PathItem.Parameters, r.route.Operation.Parameters)
}

func (r request) bodySchema() *openapi3.Schema {
	return r.route.Operation.RequestBody.Value.Content[r.mediaType].Schema.Value
}

func (r request) bodyText() string {
	if r.mediaType == jsonType {
		return encode(r.body)
	}
	text, _ := r.body.(string)
	return text
}

// encode is JSON in which two private characters stand for what encoding/json will not write.
func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return strings.NewReplacer(loneSurrogate, `\ud800`, notUTF8, "\xff").Replace(string(encoded))
}

func plain(value any) string {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, notUTF8, "\xff")
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, plain(item))
		}
		return strings.Join(items, ",")
	}
	return encode(value)
}

func (r request) build(t *testing.T, server string) *http.Request {
	path, query, header := r.route.Path, url.Values{}, http.Header{}
	for _, declared := range r.declaredParameters() {
		name := declared.Value.Name
		value, given := r.parameters[name]
		text := plain(value)
		if seconds, err := strconv.ParseFloat(text, 64); name == "wait" && err == nil && seconds > 0 &&
			seconds <= *declared.Value.Schema.Value.Max {
			text = "0" // it would be honoured
		}
		switch {
		case declared.Value.In == openapi3.ParameterInPath:
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(text), 1)
		case given && declared.Value.In == openapi3.ParameterInQuery:
			query.Set(name, text)
		case given:
			header.Set(name, strings.TrimSpace(strings.Join(strings.FieldsFunc(text, unicode.IsControl), "")))
		}
	}
	built, err := http.NewRequestWithContext(t.Context(), r.route.Method, server+path+"?"+query.Encode(),
		strings.NewReader(r.bodyText()))
	require.NoError(t, err)
	header.Set("Authorization", "Bearer "+r.token)
	header.Set("Content-Type", r.mediaType)
	header.Set("Accept", "application/json, text/event-stream")
	header.Set("A2A-Version", "1.0")
	built.Header = header
	return built
}

// fault says why a request does not fit the contract, or is nil.
func (r request) fault(t *testing.T) error {
	path := map[string]string{}
	for name, value := range r.parameters {
		path[name] = plain(value)
	}
	policy := r.route.Operation.Extensions["x-policy"].(object)
	forgiven := policy["nullIsAbsent"] == true && strings.Contains(r.bodyText(), "null")
	return openapi3filter.ValidateRequest(t.Context(), &openapi3filter.RequestValidationInput{
		Request: r.build(t, "http://127.0.0.1"), PathParams: path, Route: r.route,
		Options: &openapi3filter.Options{
			AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true,
			ExcludeRequestBody: r.mediaType != jsonType || forgiven,
		},
	})
}
