package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// InboxID is the principal under which the inbox runs its own jobs. No token may take it.
const InboxID = "inbox"

const topicRevoked models.Topic = "revoked"

var tokenShape = regexp.MustCompile(`^ffb_[A-Za-z0-9_-]{43}$`)

// Tokens issues, checks and revokes tokens.
type Tokens struct {
	db  *models.DB
	key *secret.Key
	// Clock decides when tokens expire. It may be replaced before the first is shown.
	Clock *clock.Clock

	mu sync.RWMutex
	// grants holds the tokens that have been shown and are still good, by hash.
	grants map[string]*Grant
	// revocations counts revocations, so that a token read just before one is not remembered after it.
	revocations int
}

// NewTokens returns the tokens kept in db.
func NewTokens(db *models.DB, key *secret.Key) *Tokens {
	t := &Tokens{db: db, key: key, Clock: new(clock.Clock), grants: map[string]*Grant{}}
	db.Listen(topicRevoked, func(string) { go t.endRevokedGrants() })
	return t
}

// Issued is a new token. This is the only time that it is known.
type Issued struct {
	Token     string
	Principal Principal
	// WebhookSecret is set for senders.
	WebhookSecret string
}

// Issue makes a token for p.
func (t *Tokens) Issue(tx *models.Tx, p Principal) (Issued, error) {
	if strings.EqualFold(p.ID, OwnerID) || strings.EqualFold(p.ID, InboxID) {
		return Issued{}, problem.Invalid("id: %q is reserved. Choose another.", p.ID)
	}
	issued := Issued{Token: newToken(), Principal: p}
	row := models.Token{
		Hash: hash(issued.Token), Principal: p.ID, Profiles: distinct(p.Profiles), Scopes: distinct(p.Scopes),
	}
	// A token that can start jobs or manage the inbox is worth too much to keep, even sealed.
	if !slices.ContainsFunc(p.Scopes, func(s string) bool { return s != ScopeInboxSend && s != ScopeInboxRespond }) {
		row.Sealed = t.key.Seal(issued.Token)
	}
	if err := tx.Create(&row).Error; err != nil {
		return Issued{}, err
	}
	issued.Principal = principalOf(row)
	var err error
	if p.Has(ScopeInboxSend) {
		issued.WebhookSecret, err = t.webhookSecret(tx.DB, p.ID)
	}
	return issued, err
}

// CheckNameIsNew refuses the name of a principal that has ever had a token, since a new one would inherit its history.
func CheckNameIsNew(tx *models.Tx, id string) error {
	var tokens int64
	if err := tx.Model(&models.Token{}).Where("principal = ?", id).Count(&tokens).Error; err != nil {
		return err
	}
	if tokens > 0 {
		return problem.New(http.StatusPreconditionFailed, "name_taken",
			"The name %s is or was in use. A new token with that name would see its jobs and messages.", id)
	}
	return nil
}

// List returns every token's record, oldest first.
func (t *Tokens) List(ctx context.Context) ([]models.Token, error) {
	var rows []models.Token
	err := t.db.Read(ctx).Omit("sealed").Order("id").Find(&rows).Error
	return rows, err
}

// Revoke ends every token of a principal, and the requests that are using them.
func (t *Tokens) Revoke(ctx context.Context, id string) error {
	if id == OwnerID {
		return problem.Invalid("The owner cannot be revoked. " +
			"To replace the owner's token, delete owner.token and restart. To end another node's, name that node.")
	}
	return t.db.Write(ctx, func(tx *models.Tx) error {
		changed := tx.Model(&models.Token{}).Where("principal = ?", id).Select("revoked", "sealed").
			Updates(models.Token{Revoked: true})
		if changed.Error == nil && changed.RowsAffected == 0 {
			return problem.NotFound("principal")
		}
		tx.AfterCommit(func() { t.endGrants(func(_ string, s *Grant) bool { return s.Principal.ID == id }) })
		tx.PublishToOthers(topicRevoked, id)
		return changed.Error
	})
}

// endRevokedGrants catches up with other nodes. If it cannot, every token is looked up again at its next use.
func (t *Tokens) endRevokedGrants() {
	var revoked []string
	if err := t.db.Read(context.Background()).Model(&models.Token{}).Where("revoked").Order("hash").
		Pluck("hash", &revoked).Error; err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.revocations++
		clear(t.grants)
		return
	}
	t.endGrants(func(hash string, _ *Grant) bool {
		_, found := slices.BinarySearch(revoked, hash)
		return found
	})
}

// ErrRevoked is the cause with which a revoked token's open requests end.
var ErrRevoked = problem.New(http.StatusUnauthorized, "invalid_token",
	"This token has been revoked. Ask the owner for a new one.")

// CallbackKeys are what signs a sender's callbacks.
type CallbackKeys struct {
	// Token is empty when the token has scopes beyond sending and responding, and so was not kept.
	Token         string
	WebhookSecret string
}

// CallbackKeys returns the keys of the token that sent a message, or ErrRevoked.
func (t *Tokens) CallbackKeys(ctx context.Context, tokenID int64) (keys CallbackKeys, err error) {
	var row models.Token
	if err := t.db.Read(ctx).Take(&row, tokenID).Error; err != nil {
		return keys, err
	}
	if row.Revoked {
		return keys, ErrRevoked
	}
	if row.Sealed != nil {
		if keys.Token, err = t.key.Open(row.Sealed); err != nil {
			return keys, err
		}
	}
	keys.WebhookSecret, err = t.webhookSecret(t.db.Read(ctx), row.Principal)
	return keys, err
}

// webhookSecret comes from the sender's oldest live token: it stays the same as tokens are added, and ends with a
// revocation.
func (t *Tokens) webhookSecret(db *gorm.DB, id string) (string, error) {
	var oldest models.Token
	if err := db.First(&oldest, "principal = ? AND NOT revoked", id).Error; err != nil {
		return "", err
	}
	return "whsec_" + base64.StdEncoding.EncodeToString(t.key.Derive("webhook "+oldest.Hash)), nil
}

func newToken() string {
	var random [32]byte
	_, _ = rand.Read(random[:]) // documented never to fail
	return "ffb_" + base64.RawURLEncoding.EncodeToString(random[:])
}

func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func principalOf(row models.Token) Principal {
	return Principal{ID: row.Principal, Profiles: row.Profiles, Scopes: row.Scopes, TokenID: row.ID}
}

// distinct keeps the first of each value, in a list that is never nil.
func distinct(values []string) []string {
	kept := []string{}
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
