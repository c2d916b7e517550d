package server_test

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const tokens = "/v1/bridge/admin/tokens"

func TestTokens(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	first, second := s.Token("editor", api.ScopeRead), s.Token("editor", api.ScopeRead)
	assert.Regexp(t, `^ffb_[A-Za-z0-9_-]{43}$`, first)

	refusal := s.Do(first, "GET", tokens, "").Refused(t, 403, "missing_scope")
	assert.Contains(t, refusal.Message, "owner")

	revoked, err := s.Owner().RevokeTokensWithResponse(t.Context(), api.RevokeRequest{ID: "editor"})
	require.NoError(t, err)
	assert.True(t, revoked.JSON200.Revoked)
	for range 2 {
		s.Do(first, "GET", tokens, "").Refused(t, 401, "invalid_token")
		s.Do(second, "GET", tokens, "").Refused(t, 401, "invalid_token")
		s.Restart()
	}

	listed, err := s.Owner().ListTokensWithResponse(t.Context())
	require.NoError(t, err)
	require.Len(t, listed.JSON200.Tokens, 3)
	assert.True(t, listed.JSON200.Tokens[0].Owner)
	assert.False(t, listed.JSON200.Tokens[0].Revoked)
	assert.True(t, listed.JSON200.Tokens[2].Revoked)

	s.Do(s.OwnerToken, "POST", tokens, `{"id":"Owner","scopes":["read"]}`).Refused(t, 400, "invalid_request")
	s.Do(s.OwnerToken, "POST", tokens+"/revoke", `{"id":"owner"}`).Refused(t, 400, "invalid_request")
	s.Do(s.OwnerToken, "POST", tokens+"/revoke", `{"id":"nobody"}`).Refused(t, 404, "not_found")
}

func TestTokensAreNeitherStoredNorLogged(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{"database": ""}) // the test reads SQLite's file
	secrets := []string{s.OwnerToken, s.Token("editor", api.ScopeRead), s.Token("sender", api.ScopeInboxSend)}
	s.Do("", "GET", tokens+"?token="+s.OwnerToken, "").Refused(t, 401, "missing_token")
	s.Do("", "GET", "/"+s.OwnerToken, "").Refused(t, 404, "unknown_route")
	s.Stop()

	database, err := os.ReadFile(filepath.Join(s.DataDir, "switchboard.db"))
	require.NoError(t, err)
	require.Contains(t, string(database), "sender")
	for _, secret := range secrets {
		assert.NotContains(t, string(database)+s.Log()+s.Banner(), secret)
	}
	for _, name := range []string{"owner.token", "secret.key", "switchboard.db"} {
		info, err := os.Stat(filepath.Join(s.DataDir, name))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), name)
	}
}

func TestDeletingTheOwnersTokenReplacesIt(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	old := s.OwnerToken
	require.NoError(t, os.Remove(filepath.Join(s.DataDir, "owner.token")))
	s.Restart()
	s.Do(old, "GET", tokens, "").Refused(t, 401, "invalid_token")
	assert.Equal(t, 200, s.Do("", "GET", tokens, "", "x-api-key", s.OwnerToken).Status)
	assert.Equal(t, 200, s.Do("", "GET", tokens, "", "Authorization", "bearer  "+s.OwnerToken).Status)
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{
		"allowed_hosts":   []string{"Bridge.Example"},
		"allowed_origins": []string{"https://app.example/"},
		"inbox":           harness.Config{"public_url": "https://inbox.example"},
	})
	for _, host := range []string{
		"localhost:1", "LOCALHOST", "[::1]:8766", "host.docker.internal:8766", "bridge.example:443", "inbox.example",
		"192.0.2.7:8766", "[2001:db8::7]",
	} {
		assert.Equal(t, 200, s.Do(s.OwnerToken, "GET", tokens, "", "Host", host).Status, host)
	}
	for _, host := range []string{"other.example", "localhost.other.example", "127.0.0.1.other.example"} {
		s.Do(s.OwnerToken, "GET", tokens, "", "Host", host).Refused(t, 403, "host_forbidden")
	}
	probe, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	defer probe.Close()
	_, err = io.WriteString(probe, "GET /readyz HTTP/1.0\r\n\r\n")
	require.NoError(t, err)
	answer, err := io.ReadAll(probe)
	require.NoError(t, err)
	assert.Contains(t, string(answer), "HTTP/1.0 200 ", "with no Host")

	for _, origin := range []string{
		"https://other.example", "http://192.0.2.7:8766", "null", "http://localhost:1", "http://app.example",
	} {
		s.Do(s.OwnerToken, "GET", tokens, "", "Origin", origin).Refused(t, 403, "origin_forbidden")
		s.Do("", "OPTIONS", tokens, "", "Origin", origin, "Access-Control-Request-Method", "GET").
			Refused(t, 403, "origin_forbidden")
	}
	assert.Equal(t, 200, s.Do(s.OwnerToken, "GET", tokens, "", "Origin", s.URL).Status)

	preflight := s.Do("", "OPTIONS", tokens, "", "Origin", "https://app.example",
		"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization")
	assert.Equal(t, http.StatusNoContent, preflight.Status)
	assert.Equal(t, "https://app.example", preflight.Header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "authorization", preflight.Header.Get("Access-Control-Allow-Headers"))
}

func TestRateLimitsAreCountedApart(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{"requests_per_minute": 1, "anonymous_requests_per_minute": 1})

	s.Do("wrong", "GET", tokens, "").Refused(t, 401, "invalid_token")
	s.Do("wrong", "GET", tokens, "").Refused(t, 429, "rate_limited")
	assert.Equal(t, 200, s.Do("", "GET", "/healthz", "").Status)

	s.Token("editor", api.ScopeRead)
	limited := s.Do(s.OwnerToken, "GET", tokens, "")
	limited.Refused(t, 429, "rate_limited")
	assert.NotEmpty(t, limited.Header.Get("Retry-After"))

	assert.Equal(t, 200, s.Do(s.OwnerToken, "POST", tokens+"/revoke", `{"id":"editor"}`).Status, "a control call")
}
