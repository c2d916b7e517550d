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

func captures(t *testing.T) (found []capture) {
	files, err := filepath.Glob(filepath.Join(shared.Path(t, "cases/requests"), "*.json"))
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		one := capture{Name: strings.TrimSuffix(filepath.Base(file), ".json")}
		require.NoError(t, json.Unmarshal(text, &one))
		found = append(found, one)
	}
	require.NotEmpty(t, found)
	return found
}

// contact fits each schema in the captured requests.
const contact = `{"email":"a@example.com","code":"ABC-12","tier":"pro","note":null,"age":41,` +
	`"tree":{"label":"a","children":[{"label":"b","children":[]}]}}`

// withOurIDs replaces the ids that a capture took from an earlier reply with those of replies of ours.
func (b bridge) withOurIDs(body string, next *atomic.Value) string {
	switch {
	case strings.Contains(body, "item_reference"):
		next.Store(fakemodel.Say("Hello."))
		return strings.ReplaceAll(body, "msg_23", b.respond("Say hello.").Output[0].ID)
	case strings.Contains(body, "previous_message_id"):
		next.Store(fakemodel.Use("weigh", "{}"))
		earlier := harness.Decode[api.AnthropicMessage](b.t,
			b.post(messages, ask("Weigh it.", dialects[messages].equipped)), 200)
		return strings.NewReplacer("msg_86", earlier.ID, "toolu_1", earlier.Content[0].ID).Replace(body)
	default:
		return body
	}
}

func TestRequestsCapturedFromRealSDKsAreAnswered(t *testing.T) {
	t.Parallel()
	all := captures(t)
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		var next atomic.Value
		b, _ := serveKind(t, worker, func(*fakemodel.Request) fakemodel.Reply { return next.Load().(fakemodel.Reply) })
		for _, one := range all {
			body, want := b.withOurIDs(string(one.Body), &next), "Hello."
			if strings.Contains(one.Name, "structured") {
				want = contact
			}
			next.Store(fakemodel.Say(want))
			var request struct{ Stream bool }
			require.NoError(t, json.Unmarshal(one.Body, &request), one.Name)
			route, _, _ := strings.Cut(one.Path, "?")
			hear := dialects[route].whole
			if request.Stream {
				hear = dialects[route].pieces
			}
			assert.Equal(t, want, hear(b, body).Text, one.Name)
		}
	})
}
