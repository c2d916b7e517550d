package models

import "time"

// Token is a credential. Only its hash is kept, except as Sealed says.
type Token struct {
	ID        int64
	Hash      string
	Principal string
	Profiles  []string `gorm:"serializer:json"`
	Scopes    []string `gorm:"serializer:json"`
	// Node is set for an owner's token: the node whose data folder holds it.
	Node string
	// Sealed is the token under the secret key. Only inbox tokens have it, because callbacks are signed with them.
	Sealed  []byte
	Revoked bool
	// ExpiresAt is nil for a token that never expires.
	ExpiresAt *time.Time
	Budget    Budget `gorm:"embedded;embeddedPrefix:budget_"`
	Spent     Spent  `gorm:"embedded;embeddedPrefix:spent_"`
	CreatedAt time.Time
}

// Budget is the most that a token may use in a period. A limit of zero is none, and the zero value is no budget.
type Budget struct {
	Calls  int64
	Tokens int64
	// Per is day, week or month.
	Per string
}

// Spent is what a token has used of its budget.
type Spent struct {
	Calls  int64
	Tokens int64
	// Since names the period, by its length and its first day.
	Since string
}

// SignIn is a one-time link to the console, or the session that one opened. It acts as the token that asked for it.
type SignIn struct {
	Hash      string `gorm:"primaryKey"`
	TokenHash string
	ExpiresAt time.Time
}

// KeyCheck names the secret key that the database is used with.
type KeyCheck struct{ Fingerprint []byte }

// UsedSecret is the fingerprint of a secret key or of a hook's secret that has been in use. By these a restore tells a
// backup's secret that has been replaced since from one that is newer than the folder's.
type UsedSecret struct {
	Fingerprint []byte `gorm:"primaryKey"`
}

// NoteSecret adds a UsedSecret.
func (tx *Tx) NoteSecret(fingerprint []byte) error {
	return InsertMissing(tx, []UsedSecret{{fingerprint}})
}
