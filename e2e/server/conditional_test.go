package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestAConditionalSaveNeverUndoesAnotherOne(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{"profiles": harness.Config{"default": harness.Config{}}})
	for path, body := range map[string]string{
		"/v1/bridge/admin/templates/fix": `{"id": "fix", "steps": [{"id": "a", "prompt": "%s"}]}`,
		"/v1/inbox/actions/billing":      `{"description": "%s", "email": "Billing <billing@example.com>"}`,
		"/v1/inbox/settings":             `{"name": "%s"}`,
	} {
		put := func(text string, headers ...string) harness.Reply {
			return s.Do(s.OwnerToken, "PUT", path, fmt.Sprintf(body, text), headers...)
		}
		first := put("first").Header.Get("ETag")
		assert.Equal(t, first, s.Do(s.OwnerToken, "GET", path, "").Header.Get("ETag"), path)
		require.Equal(t, 200, put("second", "If-Match", "W/"+first).Status, path)
		put("third", "If-Match", first).Refused(t, 412, "edit_conflict")
		assert.Contains(t, s.Do(s.OwnerToken, "GET", path, "").Body, "second")
		if path == "/v1/inbox/settings" {
			continue
		}
		put("new", "If-None-Match", "*").Refused(t, 412, "name_taken")
		s.Do(s.OwnerToken, "DELETE", path, "")
		assert.Contains(t, put("third", "If-Match", first).Refused(t, 412, "edit_conflict").Message, "deleted")
		assert.Equal(t, 200, put("new", "If-None-Match", "*").Status)
	}

	s.Token("editor", "read")
	s.Do(s.OwnerToken, "POST", "/v1/bridge/admin/tokens", `{"id": "editor", "scopes": ["read"]}`, "If-None-Match", "*").
		Refused(t, 412, "name_taken")
}
