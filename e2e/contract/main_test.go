// Package contract_test sends every operation requests that are generated from the contract, valid and invalid.
//
// SWITCHBOARD_SEED chooses other requests, and SWITCHBOARD_LONG_TESTS=1 sends some twenty times as many.
package contract_test

import (
	"cmp"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/spec"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The harness fails the test on a 500, and on any response outside the contract.
func TestGeneratedRequests(t *testing.T) {
	document, err := spec.GetSpec()
	require.NoError(t, err)
	document.OpenAPI = "3.0.3" // selects the quick validator, which knows every keyword that we use
	byTag := map[string][]*routers.Route{}
	for _, path := range slices.Sorted(maps.Keys(document.Paths.Map())) {
		item := document.Paths.Value(path)
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			operation := item.GetOperation(method)
			tag := operation.Tags[0]
			byTag[tag] = append(byTag[tag], &routers.Route{
				Spec: document, Path: path, PathItem: item, Method: method, Operation: operation,
			})
		}
	}
	for tag, routes := range byTag {
		t.Run(tag, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, route := range routes {
				exercise(t, w, route)
			}
			assert.NotContains(t, w.Log(), "level=ERROR")
		})
	}
}

// exercise starts from a request that succeeds, so that its variations get past "not found" and into the handler's rules.
func exercise(t *testing.T, w *world, route *routers.Route) {
	name := route.Operation.OperationID
	seed := crc32.ChecksumIEEE([]byte(name + cmp.Or(os.Getenv("SWITCHBOARD_SEED"), "1")))
	g := generator{rand.New(rand.NewPCG(uint64(seed), 0)), w.endpoint}

	sound := w.soundRequest(route)
	status, body := send(t, w, sound)
	require.Less(t, status, http.StatusMultipleChoices, "%s was refused: %s", sound, body)

	rounds, invalid, changed := effort(sound), 0, true
	for range rounds {
		if changed && route.Method != http.MethodGet {
			sound = w.soundRequest(route)
		}
		varied := g.varyRequest(sound)
		failedBefore := t.Failed()
		status, body := send(t, w, varied)
		if fault := varied.fault(t); fault != nil {
			invalid++
			// A path parameter with a slash in it leads to another route.
			assert.Contains(t, []int{400, 404, 405}, status, "%.300s", fault)
		}
		if t.Failed() && !failedBefore {
			t.Fatalf("%s\nwas answered %d %.500s", varied, status, body)
		}
		changed = status < http.StatusMultipleChoices
	}
	t.Logf("%s: %d valid and %d invalid", name, 1+rounds-invalid, invalid)
}

// effort is the number of variations, which grows with the number of places that can vary.
func effort(r request) int {
	places := len(r.declaredParameters())
	if r.mediaType != "" {
		schema := r.bodySchema()
		places += 1 + countPlaces(schema, 4)
		if len(schema.Properties) == 0 && schema.AdditionalProperties.Has == nil {
			places += 10 // the contract does not describe what is inside
		}
	}
	if shared.Long() {
		return min(places*60, 750)
	}
	return min(places*3, 30)
}

func countPlaces(schema *openapi3.Schema, depth int) (count int) {
	if depth == 0 {
		return 0
	}
	for _, property := range schema.Properties {
		count += 1 + countPlaces(property.Value, depth-1)
	}
	if schema.Items != nil {
		count += countPlaces(schema.Items.Value, depth-1)
	}
	return count
}

func send(t *testing.T, w *world, r request) (status int, body []byte) {
	response, err := w.HTTP().Do(r.build(t, w.URL))
	require.NoError(t, err, "%s", r)
	defer response.Body.Close()
	endless := r.route.Method == http.MethodGet &&
		strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	if !endless {
		body, err = io.ReadAll(response.Body)
		require.NoError(t, err, "%s", r)
	}
	if r.route.Operation.OperationID == "stopServer" && response.StatusCode < http.StatusMultipleChoices {
		require.NoError(t, w.Wait())
		w.Restart()
	}
	return response.StatusCode, body
}
