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
	Sealed    []byte
	Revoked   bool
	CreatedAt time.Time
}

// SignIn is a one-time link to the console, or the session that one opened. It acts as the token that asked for it.
type SignIn struct {
	Hash      string `gorm:"primaryKey"`
	TokenHash string
	ExpiresAt time.Time
}

// KeyCheck names the secret key that the database is used with.
type KeyCheck struct{ Fingerprint []byte }
