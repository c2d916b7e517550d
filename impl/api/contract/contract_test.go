package contract_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/spec"
	"github.com/switchboard/switchboard/impl/api/contract"
)

func load(t *testing.T) (*openapi3.T, any) {
	document, err := spec.GetSpec()
	require.NoError(t, err)
	text, err := spec.GetSpecJSON()
	require.NoError(t, err)
	var loose any
	require.NoError(t, json.Unmarshal(text, &loose))
	return document, loose
}

func TestAnOperationThatDeclaresTooLittleStopsTheServer(t *testing.T) {
	t.Parallel()
	for fault, spoil := range map[string]func(*openapi3.Operation){
		"declares no security": func(o *openapi3.Operation) { o.Security = nil },
		"names no scope":       func(o *openapi3.Operation) { o.Security = &openapi3.SecurityRequirements{{}} },
		"x-policy.listener":    func(o *openapi3.Operation) { delete(o.Extensions, "x-policy") },
		"x-policy.errors": func(o *openapi3.Operation) {
			o.Extensions["x-policy"] = map[string]any{"listener": "main"}
		},
		`unknown field "rates"`: func(o *openapi3.Operation) {
			o.Extensions["x-policy"] = map[string]any{"listener": "main", "errors": "openai", "rates": "none"}
		},
	} {
		document, _ := load(t)
		spoil(document.Paths.Value("/v1/models").Get)
		_, err := contract.New(document)
		require.ErrorContains(t, err, fault)
	}
}

func TestTheContractUsesNoKeywordThatTheValidatorIgnores(t *testing.T) {
	t.Parallel()
	ignored := strings.Fields(
		`const propertyNames prefixItems if then else dependentRequired dependentSchemas patternProperties
		unevaluatedProperties unevaluatedItems contains minContains maxContains`)
	var walk func(at string, node any)
	walk = func(at string, node any) {
		switch node := node.(type) {
		case []any:
			for i, item := range node {
				walk(fmt.Sprint(at, "/", i), item)
			}
		case map[string]any:
			for key, member := range node {
				assert.False(t, slices.Contains(ignored, key) && !strings.HasSuffix(at, "/properties"), "%s uses %s",
					at, key)
				if key != "examples" {
					walk(at+"/"+key, member)
				}
			}
		}
	}
	_, loose := load(t)
	walk("#", loose)
}

// sample makes a value that mostly fits a schema, with a wrong part now and then.
func sample(random *rand.Rand, schema *openapi3.Schema, nulls bool) any {
	if random.IntN(25) == 0 {
		odd := []any{"", "text", 1.5, -2, 0, true, []any{}, map[string]any{}, strings.Repeat("雪", 1001)}
		if nulls {
			odd = append(odd, nil)
		}
		return odd[random.IntN(len(odd))]
	}
	switch forms := slices.Concat(schema.AnyOf, schema.OneOf); {
	case len(forms) > 0:
		return sample(random, forms[random.IntN(len(forms))].Value, nulls)
	case len(schema.Enum) > 0:
		return schema.Enum[random.IntN(len(schema.Enum))]
	case schema.Type.Includes("object"):
		object := map[string]any{}
		for _, name := range append(slices.Sorted(maps.Keys(schema.Properties)), "unlisted") {
			odds := map[bool]int{true: 97, false: 20}[slices.Contains(schema.Required, name)]
			if property := schema.Properties[name]; random.IntN(100) < odds && property != nil {
				object[name] = sample(random, property.Value, nulls)
			} else if property == nil && random.IntN(20) == 0 {
				object[name] = 1
			}
		}
		return object
	case schema.Type.Includes("array") && schema.Items != nil:
		list := make([]any, random.IntN(3))
		for i := range list {
			list[i] = sample(random, schema.Items.Value, nulls)
		}
		return list
	case schema.Type.Includes("boolean"):
		return true
	case schema.Type.Includes("string"):
		return "word"
	default:
		return 1
	}
}

func TestOurValidatorAgreesWithAFullOne(t *testing.T) {
	t.Parallel()
	document, loose := load(t)
	operations, err := contract.New(document)
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat() // as ours does, but for a UUID, which we leave to the handler's "not found"
	compiler.RegisterFormat(&jsonschema.Format{Name: "uuid", Validate: func(any) error { return nil }})
	require.NoError(t, compiler.AddResource("mem:///contract.json", loose))

	verdicts := map[bool]int{}
	for _, operation := range operations {
		body := bodySchema(document, operation.ID)
		if body == nil {
			continue
		}
		full, err := compiler.Compile("mem:///contract.json" + body.Ref)
		require.NoError(t, err, "%s needs a named schema for its body", operation.ID)
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 300 {
			value := sample(random, body.Value, !operation.NullIsAbsent)
			if i < len(body.Value.Examples) {
				value = body.Value.Examples[i]
			}
			text, err := json.Marshal(value)
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &value))
			_, ours := operation.ValidateBody(text)
			theirs := full.Validate(value)
			require.Equal(t, theirs == nil, ours == nil, "%s: %.500s\nours: %v\ntheirs: %.500v", operation.ID, text,
				ours, theirs)
			require.False(t, i < len(body.Value.Examples) && ours != nil, "an example of %s is refused: %v",
				operation.ID, ours)
			verdicts[ours == nil]++
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 1000, "both verdicts must be common")
}

func bodySchema(document *openapi3.T, operationID string) *openapi3.SchemaRef {
	for _, item := range document.Paths.Map() {
		for _, operation := range item.Operations() {
			if operation.OperationID == operationID && operation.RequestBody != nil {
				if media := operation.RequestBody.Value.Content["application/json"]; media != nil {
					return media.Schema
				}
			}
		}
	}
	return nil
}
