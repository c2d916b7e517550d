package contract

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

var parameterOptions = &openapi3filter.Options{SkipSettingDefaults: true}

// ValidateParameters checks the path, query and headers. The error is a 400 that names the parameter.
func (o *Operation) ValidateParameters(request *http.Request, path map[string]string) error {
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: path, Route: o.route, Options: parameterOptions,
	}
	for _, parameter := range o.parameters() {
		if err := openapi3filter.ValidateParameter(request.Context(), input, parameter.Value); err != nil {
			return problem.Invalid("The %s parameter %s: %s.", parameter.Value.In, parameter.Value.Name,
				parameterFault(err, parameter.Value))
		}
	}
	return nil
}

func (o *Operation) parameters() openapi3.Parameters {
	return slices.Concat(o.route.PathItem.Parameters, o.route.Operation.Parameters)
}

// CheckQuery refuses any part of a query that would be ignored, since the answer would look filtered and not be.
func (o *Operation) CheckQuery(rawQuery string) error {
	if o.AnyQuery {
		return nil
	}
	parameters := o.parameters()
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return problem.Invalid("The query cannot be read. Join its parameters with &, and percent-encode their values.")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		parameter := parameters.GetByInAndName(openapi3.ParameterInQuery, name)
		if parameter == nil {
			return problem.Invalid("The query parameter %.50q is unknown. This route takes %s.", name,
				queryNames(parameters))
		}
		repeatable := parameter.Schema.Value.Type.Is("array") && (parameter.Explode == nil || *parameter.Explode)
		if len(query[name]) > 1 && !repeatable {
			return problem.Invalid("The query parameter %s is given twice. Give it once, with commas in a list.", name)
		}
	}
	return nil
}

func queryNames(parameters openapi3.Parameters) string {
	var names []string
	for _, parameter := range parameters {
		if parameter.Value.In == openapi3.ParameterInQuery {
			names = append(names, parameter.Value.Name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func parameterFault(err error, parameter *openapi3.Parameter) string {
	if fault, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		return reasonFor(fault)
	}
	if errors.Is(err, openapi3filter.ErrInvalidRequired) {
		return "it is required"
	}
	if errors.Is(err, openapi3filter.ErrInvalidEmptyValue) {
		return "it is empty. Give it a value, or leave it out"
	}
	return "value must be of type " + strings.Join(parameter.Schema.Value.Type.Slice(), " or ")
}

// Body is a request body that fits the contract.
type Body struct {
	// Data is what the handler should read.
	Data []byte
	// Unknown names the top-level fields that the contract lets pass and does not describe.
	Unknown []string
}

// ValidateBody checks a JSON body, whatever Content-Type it came with. Other media types pass unread.
// The error is a 400 that names the field and repeats none of the caller's values.
func (o *Operation) ValidateBody(data []byte) (Body, error) {
	if o.body == nil {
		return Body{Data: data}, nil
	}
	body := Body{Data: bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))}
	if len(body.Data) == 0 {
		if o.route.Operation.RequestBody.Value.Required {
			return body, problem.Invalid("The request needs a JSON body.")
		}
		return body, nil
	}
	value, err := decode(body.Data, o.body, o.NullIsAbsent)
	if err != nil {
		return body, err
	}
	if err := o.body.VisitJSON(value, openapi3.VisitAsRequest()); err != nil {
		return body, problem.Invalid("%s.", describe(err))
	}
	fields, _ := value.(map[string]any)
	for name := range fields {
		if o.body.Properties[name] == nil {
			body.Unknown = append(body.Unknown, name)
		}
	}
	return body, nil
}

// describe never uses the error's own text, which holds the caller's whole value.
func describe(err error) string {
	fault, ok := errors.AsType[*openapi3.SchemaError](err)
	if !ok {
		return "The body does not fit the contract"
	}
	fault = innermost(fault)
	return fmt.Sprintf("%.200s: %.400s", fieldName(fault.JSONPointer()), reasonFor(fault))
}

func reasonFor(fault *openapi3.SchemaError) string {
	reason := fault.Reason
	switch fault.SchemaField {
	case "format":
		if fault.Schema.Format == "date-time" {
			reason = "write a time such as 2026-12-01T00:00:00Z"
		}
	case "pattern":
		if fault.Schema.Description != "" {
			reason = "value has the wrong form. " + strings.TrimRight(fault.Schema.Description, ".\n")
		}
	case "maxItems":
		reason = fmt.Sprintf("the limit is %d items", *fault.Schema.MaxItems)
	case "maxLength":
		reason = fmt.Sprintf("the limit is %d characters", *fault.Schema.MaxLength)
	case "minItems":
		reason = fmt.Sprintf("give at least %d", fault.Schema.MinItems)
	case "minLength":
		reason = fmt.Sprintf("write at least %d characters", fault.Schema.MinLength)
		if fault.Schema.MinLength == 1 {
			reason = "it cannot be empty"
		}
	case "nullable":
		reason = "value cannot be null"
	case "oneOf", "anyOf":
		reason = "value has none of the allowed forms. " + strings.TrimRight(fault.Schema.Description, ".\n")
	}
	return reason
}

// innermost looks inside a failed union for the one form whose type was right, since its complaint is the useful one.
func innermost(fault *openapi3.SchemaError) *openapi3.SchemaError {
	forms, ok := errors.AsType[openapi3.MultiError](fault.Origin)
	if !ok {
		return fault
	}
	for _, form := range forms {
		if inner, ok := errors.AsType[*openapi3.SchemaError](form); ok &&
			len(inner.JSONPointer()) > len(fault.JSONPointer()) {
			return innermost(inner)
		}
	}
	return fault
}

// fieldName spells a path as messages[2].content.
func fieldName(path []string) string {
	var name strings.Builder
	for _, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			name.WriteString("[" + step + "]")
		} else {
			name.WriteString("." + step)
		}
	}
	if name.Len() == 0 {
		return "The body"
	}
	return strings.TrimPrefix(name.String(), ".")
}
