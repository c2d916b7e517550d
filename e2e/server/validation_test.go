package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestBadBodiesAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	for body, want := range map[string]string{
		``:                                       "needs a JSON body",
		`{"id":"a",`:                             "not JSON",
		`{"id":"a","scopes":["read"]} {}`:        "goes on after",
		`[]`:                                     "The body: value must be an object",
		`null`:                                   "cannot be null",
		`{"id":"a"}`:                             `"scopes" is missing`,
		`{"id":"a b SECRET","scopes":["read"]}`:  "id: ",
		`{"id":"a","scopes":["read","SECRET"]}`:  "scopes[1]: ",
		`{"id":"a","scopes":["read"],"extra":1}`: `"extra"`,
		`{"id":"a","scopes":["read"],"ID":"b c"}`: `ID: write it as "id"`,
		`{"id":"b c","scopes":["read"],"id":"a"}`: "id: it is given twice",
		`{"id":1e999,"scopes":["read"]}`:          "id: the number is too large",
		`{"x":` + strings.Repeat("[", 500_000):    "the limit is 128 levels",
	} {
		reply := s.Do(s.OwnerToken, "POST", tokens, body)
		assert.Equal(t, 400, reply.Status, want)
		assert.Contains(t, strings.ReplaceAll(reply.Body, `\"`, `"`), want)
		assert.NotContains(t, reply.Body, "SECRET")
	}
	refusal := s.Do(s.OwnerToken, "POST", tokens, strings.Repeat(" ", 1<<20+1)).Refused(t, 413, "request_too_large")
	assert.Contains(t, refusal.Message, "1 MiB")
}

func TestABadQueryIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	for query, want := range map[string]string{
		"status=":         "status: it is empty",
		"limit=":          "limit: it is empty",
		"limit=many":      "limit: value must be of type integer",
		"limit=1&limit=2": "limit is given twice",
		"state=failed":    `"state" is unknown`,
	} {
		refusal := s.Do(s.OwnerToken, "GET", "/v1/bridge/jobs?"+query, "").Refused(t, 400, "invalid_request")
		assert.Contains(t, refusal.Message, want)
	}
}

func TestBodiesAsPeopleSendThem(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	reply := s.Do(s.OwnerToken, "POST", tokens, "\ufeff{\r\n\"id\":\"a\",\"scopes\":[\"read\"]}\r\n", "Content-Type",
		"application/x-www-form-urlencoded")
	assert.Equal(t, 200, reply.Status, reply.Body)
}

func TestUnknownRoutesGetTheEnvelope(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	reply := s.Do("", "POST", "/chat/completions", "{}")
	refusal := reply.Refused(t, 404, "unknown_route")
	assert.Equal(t, reply.Header.Get("X-Request-Id"), refusal.RequestID)
	assert.Contains(t, s.Do("", "DELETE", "/healthz", "").Refused(t, 405, "method_not_allowed").Message, "GET")
	s.Stop()
	assert.Contains(t, s.Log(), "request_id="+refusal.RequestID)
}
