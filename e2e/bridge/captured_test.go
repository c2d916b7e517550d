package bridge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// capture is a request that a real SDK sent.
type capture struct {
	Name string
	Path string
	Body json.RawMessage
}

func captures(t *testing.T, path string) (found []capture) {
	files, err := filepath.Glob(filepath.Join(shared.Path(t, "cases/requests"), "*.json"))
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		one := capture{Name: strings.TrimSuffix(filepath.Base(file), ".json")}
		require.NoError(t, json.Unmarshal(text, &one))
		if strings.HasPrefix(one.Path, path) {
			found = append(found, one)
		}
	}
	require.NotEmpty(t, found)
	return found
}

// contact fits each schema in the captured requests.
const contact = `{"email":"a@example.com","code":"ABC-12","tier":"pro","note":null,"age":41,"tree":{"label":"a","children":[{"label":"b","children":[]}]}}`

func TestRequestsCapturedFromRealSDKsAreAnswered(t *testing.T) {
	t.Parallel()
	all := captures(t, completions)
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		var next atomic.Value
		b, _ := serveModel(t, worker, func(*fakemodel.Request) fakemodel.Reply { return fakemodel.Say(next.Load().(string)) })
		for _, one := range all {
			var request api.ChatRequest
			require.NoError(t, json.Unmarshal(one.Body, &request), one.Name)
			want := "Hello."
			if request.ResponseFormat.Type != "" {
				want = contact
			}
			next.Store(want)
			if request.Stream {
				assert.Equal(t, want, b.stream(string(one.Body)).text(), one.Name)
			} else {
				assert.Equal(t, want, b.say(string(one.Body)), one.Name)
			}
		}
	})
}
