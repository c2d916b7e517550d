package mail

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

const tokenTimeout = 30 * time.Second

// Grants gets the access tokens of OAuth logins. Some providers answer each refresh with a new refresh token and retire
// the old one, so Grants keeps the newest in the database, sealed.
type Grants struct {
	db  *models.DB
	key *secret.Key
	// byName lets SMTP and IMAP share a grant. Otherwise each would retire the other's refresh token.
	byName map[string]*grant
}

// NewGrants needs the database and its key only for settings that have a refresh token.
func NewGrants(db *models.DB, key *secret.Key) *Grants {
	return &Grants{db: db, key: key, byName: map[string]*grant{}}
}

// grant is one permission to use a mailbox.
type grant struct {
	settings config.OAuth2
	db       *models.DB
	key      *secret.Key
	// name is derived from the configured refresh token, so that configuring another leaves the stored one unused.
	name string

	mu      sync.Mutex
	current *oauth2.Token
	// unsaved is a new refresh token that the database could not take yet.
	unsaved string
}

func (g *Grants) grantFor(settings config.OAuth2) *grant {
	if settings.RefreshToken == "" {
		return &grant{settings: settings}
	}
	identity := strings.Join([]string{"mail grant", settings.TokenURL, settings.ClientID, settings.RefreshToken}, "\n")
	name := hex.EncodeToString(g.key.Derive(identity))
	if g.byName[name] == nil {
		g.byName[name] = &grant{settings: settings, db: g.db, key: g.key, name: name}
	}
	return g.byName[name]
}

func (g *grant) accessToken(ctx context.Context) (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A refresh that was broken off could lose the new refresh token, so it goes on even if the caller gives up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tokenTimeout)
	defer cancel()
	if !g.current.Valid() {
		token, err := g.requestToken(ctx)
		if err != nil {
			return "", explainTokenError(err)
		}
		g.current = token
	}
	if g.unsaved != "" {
		if err := g.save(context.WithoutCancel(ctx)); err != nil {
			return "", fmt.Errorf("store the new refresh token: %w", err)
		}
	}
	return g.current.AccessToken, nil
}

func (g *grant) requestToken(ctx context.Context) (*oauth2.Token, error) {
	s := g.settings
	if s.RefreshToken == "" {
		client := clientcredentials.Config{
			ClientID: s.ClientID, ClientSecret: s.ClientSecret, TokenURL: s.TokenURL, Scopes: s.Scopes,
		}
		return client.Token(ctx)
	}
	stored, err := g.load(ctx)
	if err != nil {
		return nil, err
	}
	refreshToken := cmp.Or(g.unsaved, stored, s.RefreshToken)
	client := oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: s.TokenURL},
	}
	token, err := client.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	if err != nil {
		return nil, err
	}
	if token.RefreshToken != refreshToken {
		g.unsaved = token.RefreshToken
	}
	return token, nil
}

// load returns the stored refresh token, if there is one. It is read before each refresh, since another node may have
// replaced it.
func (g *grant) load(ctx context.Context) (string, error) {
	var row models.MailGrant
	err := g.db.Read(ctx).Take(&row, "name = ?", g.name).Error
	if models.NotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return g.key.Open(row.SealedRefreshToken)
}

func (g *grant) save(ctx context.Context) error {
	row := models.MailGrant{Name: g.name, SealedRefreshToken: g.key.Seal(g.unsaved)}
	if err := g.db.Write(ctx, func(tx *models.Tx) error { return tx.Save(&row).Error }); err != nil {
		return err
	}
	g.unsaved = ""
	return nil
}

// explainTokenError leaves out the body of the endpoint's answer, which may repeat the secrets that were sent.
func explainTokenError(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return fmt.Errorf("get an access token: %w", err)
	}
	answer := strings.TrimSpace("the token endpoint answered " + refusal.Response.Status + " " + refusal.ErrorCode)
	if status := refusal.Response.StatusCode; status == http.StatusTooManyRequests || status >= 500 {
		return errors.New(answer)
	}
	return fmt.Errorf("%w: %s", ErrLogin, answer)
}

// xoauth2 is Google's and Microsoft's SASL mechanism, which the SASL library lacks.
type xoauth2 struct{ username, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.username + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next answers the server's error report with an empty line, upon which the server fails the command.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }
