package access

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// A sign-in's prefix says which kind it is, so that a link is never taken for a session or the other way round.
const (
	linkPrefix    = "sbl_"
	sessionPrefix = "sbs_"

	linkLifetime    = 5 * time.Minute
	sessionLifetime = 7 * 24 * time.Hour
)

var (
	errLinkSpent = problem.New(http.StatusUnauthorized, "invalid_link",
		"This link has been used, or is more than 5 minutes old. `switchboard open` makes a new one.")
	errSessionEnded = problem.New(http.StatusUnauthorized, "invalid_token", "This session has ended. Sign in again.")
)

// SignIn is a link's code or a session's token. This is the only time that it is known.
type SignIn struct {
	Secret    string
	ExpiresAt time.Time
}

// NewLink makes a one-time code that signs a browser in as the caller.
func (t *Tokens) NewLink(ctx context.Context, caller Principal) (link SignIn, err error) {
	if sessionOf(ctx) != "" { // it could go on renewing itself for ever
		return link, problem.New(http.StatusForbidden, "session_refused",
			"A session cannot make a link. Use the token itself.")
	}
	err = t.db.Write(ctx, func(tx *models.Tx) error {
		var token models.Token
		if err := tx.Take(&token, caller.TokenID).Error; err != nil {
			return err
		}
		if err := tx.Delete(&models.SignIn{}, "expires_at <= ?", models.Now()).Error; err != nil {
			return err
		}
		link, err = newSignIn(tx, linkPrefix, token.Hash, linkLifetime)
		return err
	})
	return link, err
}

// Redeem spends a link's code on a session.
func (t *Tokens) Redeem(ctx context.Context, code string) (session SignIn, err error) {
	link, err := t.findSignIn(ctx, linkPrefix, code, errLinkSpent)
	if err != nil {
		return session, err
	}
	if _, err := t.grant(ctx, link.TokenHash); err != nil {
		return session, err
	}
	err = t.db.Write(ctx, func(tx *models.Tx) error {
		spent := tx.Delete(&link)
		if spent.Error != nil {
			return spent.Error
		}
		if spent.RowsAffected == 0 {
			return errLinkSpent
		}
		session, err = newSignIn(tx, sessionPrefix, link.TokenHash, sessionLifetime)
		return err
	})
	return session, err
}

// Admit is Authenticate for a token or a console's session. The context that it returns remembers which it was.
func (t *Tokens) Admit(ctx context.Context, bearer string) (context.Context, *Grant, error) {
	if !strings.HasPrefix(bearer, sessionPrefix) {
		grant, err := t.Authenticate(ctx, bearer)
		return ctx, grant, err
	}
	row, err := t.findSignIn(ctx, sessionPrefix, bearer, errSessionEnded)
	if err != nil {
		return ctx, nil, err
	}
	grant, err := t.grant(ctx, row.TokenHash)
	return context.WithValue(ctx, sessionKey{}, row.Hash), grant, err
}

// SignOut ends the console session that made a request.
func (t *Tokens) SignOut(ctx context.Context) error {
	key := sessionOf(ctx)
	if key == "" {
		return problem.Invalid("This is a token, not a session. The owner ends a token by revoking it.")
	}
	return t.db.Write(ctx, func(tx *models.Tx) error { return tx.Delete(&models.SignIn{Hash: key}).Error })
}

type sessionKey struct{}

// sessionOf is the hash of the console session that made a request, if one did.
func sessionOf(ctx context.Context) string {
	key, _ := ctx.Value(sessionKey{}).(string)
	return key
}

func newSignIn(tx *models.Tx, prefix, tokenHash string, lifetime time.Duration) (SignIn, error) {
	made := SignIn{Secret: prefix + rand.Text(), ExpiresAt: models.Now().Add(lifetime)}
	return made, tx.Create(&models.SignIn{Hash: hash(made.Secret), TokenHash: tokenHash, ExpiresAt: made.ExpiresAt}).Error
}

func (t *Tokens) findSignIn(ctx context.Context, prefix, secret string, missing error) (row models.SignIn, err error) {
	err = t.db.Read(ctx).Take(&row, "hash = ? AND expires_at > ?", hash(secret), models.Now()).Error
	if models.NotFound(err) || !strings.HasPrefix(secret, prefix) {
		return row, missing
	}
	return row, err
}
