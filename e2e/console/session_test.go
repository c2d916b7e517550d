package console_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

const links, sessions, me = "/v1/console/links", "/v1/console/sessions", "/v1/me"

func newLink(t *testing.T, s *harness.Server, token string) string {
	return harness.Decode[api.SignInLink](t, s.Do(token, "POST", links, ""), 201).Code
}

func redeem(s *harness.Server, code string) harness.Reply {
	return s.Do("", "POST", sessions, fmt.Sprintf(`{"code": %q}`, code))
}

func newSession(t *testing.T, s *harness.Server, token string) string {
	return harness.Decode[api.Session](t, redeem(s, newLink(t, s, token)), 201).Token
}

func TestALinkOpensOneSession(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{})
	code := newLink(t, s, s.OwnerToken)
	s.Do(code, "GET", me, "").Refused(t, 401, "invalid_token")

	var opened atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if redeem(s, code).Status == http.StatusCreated {
				opened.Add(1)
			}
		})
	}
	racing.Wait()
	assert.EqualValues(t, 1, opened.Load())
}

func TestASessionHoldsNoMoreThanItsTokenAndEndsWithIt(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{})
	staff := s.Token("staff", api.ScopeInboxManage)
	session, unused := newSession(t, s, staff), newLink(t, s, staff)
	assert.Equal(t, api.Access{ID: "staff", Scopes: []api.Scope{api.ScopeInboxManage}},
		harness.Decode[api.Access](t, s.Do(session, "GET", me, ""), 200))
	s.Do(session, "GET", "/v1/bridge/jobs", "").Refused(t, 403, "missing_scope")
	s.Do(session, "POST", links, "").Refused(t, 403, "session_refused")
	redeem(s, session).Refused(t, 401, "invalid_link")
	s.Do(staff, "DELETE", sessions+"/current", "").Refused(t, 400, "invalid_request")

	harness.Decode[api.Revoked](t, s.Do(s.OwnerToken, "POST", "/v1/bridge/admin/tokens/revoke", `{"id": "staff"}`), 200)
	s.Do(session, "GET", me, "").Refused(t, 401, "invalid_token")
	redeem(s, unused).Refused(t, 401, "invalid_token")
}

func TestLinksAndSessionsOutliveARestartAndExpire(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{})
	session, code := newSession(t, s, s.OwnerToken), newLink(t, s, s.OwnerToken)
	expireWithin := func(span time.Duration) {
		offline(t, s, func(tx *models.Tx) error {
			return tx.Model(&models.SignIn{}).Where("expires_at < ?", models.Now().Add(span)).
				Update("expires_at", models.Now()).Error
		})
	}
	expireWithin(5 * time.Minute)
	redeem(s, code).Refused(t, 401, "invalid_link")
	assert.True(t, harness.Decode[api.Access](t, s.Do(session, "GET", me, ""), 200).Owner)
	expireWithin(7 * 24 * time.Hour)
	s.Do(session, "GET", me, "").Refused(t, 401, "invalid_token")
}

func TestTheFilesComeWithAStrictPolicyAndAreRevalidated(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, harness.Config{})
	for _, path := range []string{"/", "/console", "/console/", "/console/jobs/any"} {
		page := s.Do("", "GET", path, "")
		assert.Contains(t, page.Body, "<title>Switchboard</title>", path)
		assert.Contains(t, page.Header.Get("Content-Security-Policy"),
			"default-src 'none'; script-src 'self'; style-src 'self';")
	}
	tag := s.Do("", "GET", "/console/assets/console.js", "").Header.Get("ETag")
	assert.Equal(t, http.StatusNotModified, s.Do("", "GET", "/console/assets/console.js", "", "If-None-Match", tag).Status)
	assert.Equal(t, http.StatusOK, s.Do("", "GET", "/console/assets/console.css", "", "If-None-Match", tag).Status)
	assert.Equal(t, http.StatusNotFound, s.Do("", "GET", "/console/assets/missing.js", "").Status)
}
