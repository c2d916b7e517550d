package access

import (
	"context"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ErrUnknownToken is the answer to a token that was never issued here.
var ErrUnknownToken = problem.New(http.StatusUnauthorized, "invalid_token", "This token is not known here.")

// Grant is what a valid token gives, for as long as it is neither revoked nor expired.
type Grant struct {
	Principal Principal
	expiresAt *time.Time
	alive     context.Context
	end       context.CancelCauseFunc
}

// Bind returns a request's context that carries the principal and ends when the token does.
func (g *Grant) Bind(ctx context.Context) (bound context.Context, release func()) {
	bound, cancel := context.WithCancelCause(WithPrincipal(ctx, g.Principal))
	unwatch := context.AfterFunc(g.alive, func() { cancel(context.Cause(g.alive)) })
	return bound, func() {
		unwatch()
		cancel(nil)
	}
}

// Authenticate returns the grant of a token. Only a token's first use reads the database.
func (t *Tokens) Authenticate(ctx context.Context, token string) (*Grant, error) {
	if !tokenShape.MatchString(token) {
		return nil, ErrUnknownToken
	}
	return t.grant(ctx, hash(token))
}

// grant returns the grant of the token whose hash is key.
func (t *Tokens) grant(ctx context.Context, key string) (*Grant, error) {
	for {
		t.mu.RLock()
		grant, revocations := t.grants[key], t.revocations
		t.mu.RUnlock()
		if grant != nil {
			if at := grant.expiresAt; at != nil && t.Clock.Until(*at) <= 0 { // timers stand still while a laptop sleeps
				return nil, expired(*at)
			}
			return grant, nil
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

// remember keeps a token in memory, unless a revocation came while it was being read. Its caller then reads it again.
func (t *Tokens) remember(row models.Token, revocationsBeforeRead int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.revocations != revocationsBeforeRead || t.grants[row.Hash] != nil {
		return
	}
	alive, end := context.WithCancelCause(context.Background())
	t.grants[row.Hash] = &Grant{Principal: principalOf(row), expiresAt: row.ExpiresAt, alive: alive, end: end}
	if at := row.ExpiresAt; at != nil {
		context.AfterFunc(alive, t.Clock.At(*at, func() { end(expired(*at)) }))
	}
}

func (t *Tokens) endGrants(chosen func(hash string, grant *Grant) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.revocations++
	for key, grant := range t.grants {
		if chosen(key, grant) {
			grant.end(ErrRevoked)
			delete(t.grants, key)
		}
	}
}
