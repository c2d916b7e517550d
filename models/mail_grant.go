package models

// MailGrant is the newest refresh token of an OAuth login to a mail server.
type MailGrant struct {
	Name               string `gorm:"primaryKey"`
	SealedRefreshToken []byte
}
