package access

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ErrUnknownToken is the answer to a token that was never issued here.
var ErrUnknownToken = problem.New(http.StatusUnauthorized, "invalid_token", "This token is not known here.")

// Session is a token in good standing.
type Session struct {
	Principal Principal
	alive     context.Context
	revoke    context.CancelFunc
}

// Bind returns a request's context that carries the principal and ends if the token is revoked.
func (s *Session) Bind(ctx context.Context) (bound context.Context, release func()) {
	bound, cancel := context.WithCancelCause(WithPrincipal(ctx, s.Principal))
	unwatch := context.AfterFunc(s.alive, func() { cancel(ErrRevoked) })
	return bound, func() {
		unwatch()
		cancel(nil)
	}
}

// Authenticate returns the session of a token. Only a token's first use reads the database.
func (t *Tokens) Authenticate(ctx context.Context, token string) (*Session, error) {
	if !tokenShape.MatchString(token) {
		return nil, ErrUnknownToken
	}
	return t.session(ctx, hash(token))
}

// session returns the session of the token whose hash is key.
func (t *Tokens) session(ctx context.Context, key string) (*Session, error) {
	for {
		t.mu.RLock()
		session, revocations := t.sessions[key], t.revocations
		t.mu.RUnlock()
		if session != nil {
			return session, nil
		}

		var row models.Token
		switch err := t.db.Read(ctx).Take(&row, "hash = ?", key).Error; {
		case models.NotFound(err):
			return nil, ErrUnknownToken
		case err != nil:
			return nil, err
		case row.Revoked:
			return nil, ErrRevoked
		}
		t.remember(row, revocations)
	}
}

func (t *Tokens) remember(row models.Token, revocationsBeforeRead int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.revocations == revocationsBeforeRead && t.sessions[row.Hash] == nil {
		alive, revoke := context.WithCancel(context.Background())
		t.sessions[row.Hash] = &Session{Principal: principalOf(row), alive: alive, revoke: revoke}
	}
}

func (t *Tokens) endSessions(chosen func(hash string, session *Session) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.revocations++
	for key, session := range t.sessions {
		if chosen(key, session) {
			session.revoke()
			delete(t.sessions, key)
		}
	}
}
