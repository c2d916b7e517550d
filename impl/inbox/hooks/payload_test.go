package hooks

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/models"
)

func TestAHookTakesTheEventsThatItNames(t *testing.T) {
	t.Parallel()
	for wanted, taken := range map[string]bool{
		"Issues.Opened": true, "issues": true, "issues.*": true, "*": true, "issue": false, "issues.open": false, "push.*": false,
	} {
		assert.Equal(t, taken, takes(models.InboxHook{Events: []string{wanted}}, "issues.opened"), wanted)
	}
}

func FuzzAnyDeliveryMakesAMessageWithinTheLimits(f *testing.F) {
	f.Add("issues", `{"action": "opened", "issue": {"number": 7, "title": "T", "labels": [{"name": "bug"}]}, "comment": {}}`)
	f.Add("push", "payload=%7B%22repository%22%3A%7B%22full_name%22%3A%22a%2Fb%22%7D%7D")
	f.Add("", `{"type": "a.b", "type": 1, "data": {"title": "\ud800", "text": "`+"\xff"+`"}}`)
	f.Add("", "{}")
	f.Add("issues", `{"issue": {"title": " "}}`)
	f.Add("x", strings.Repeat("[", 200))
	f.Fuzz(func(t *testing.T, kind, body string) {
		for _, happened := range []event{readGitHub(kind, []byte(body)), readStandard("hook", []byte(body))} {
			request := happened.request("general", "1")
			assert.NotEmpty(t, strings.TrimSpace(request.Subject))
			for text, limit := range map[string]int{
				request.Subject: maxSubject, request.Body: maxBody, request.ThreadID: maxName, request.From.OnBehalfOf: maxName,
			} {
				assert.True(t, utf8.ValidString(text) && utf8.RuneCountInString(text) <= limit+1, "%q", text)
			}
			if request.Parameters != nil {
				assert.True(t, json.Valid(request.Parameters) && request.Parameters[0] == '{', "%s", request.Parameters)
			}
		}
	})
}
