package config

import (
	"errors"
	"fmt"
	"net/url"
)

// MailAccount is a login on a mail server. With no URL there is none.
type MailAccount struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	OAuth2   OAuth2 `yaml:"oauth2"`
	// CAFile holds the certificate authorities to trust in place of the system's.
	CAFile string `yaml:"ca_file"`
}

// OAuth2 gets access tokens for XOAUTH2: with the refresh token if there is one, else with the client's own credentials.
type OAuth2 struct {
	TokenURL     string   `yaml:"token_url"`
	ClientID     string   `yaml:"client_id"`
	ClientSecret string   `yaml:"client_secret"`
	RefreshToken string   `yaml:"refresh_token"`
	Scopes       []string `yaml:"scopes"`
}

// SMTP is where mail is sent.
type SMTP struct {
	MailAccount `yaml:",inline"`
	From        string `yaml:"from"`
}

// IMAP is where replies are read.
type IMAP struct {
	MailAccount `yaml:",inline"`
	Folder      string `yaml:"folder"`
}

func (a MailAccount) check(key string, schemes ...string) error {
	faults := []error{
		optionalURL(key+".url", a.URL, schemes...), optionalURL(key+".oauth2.token_url", a.OAuth2.TokenURL, "https", "http"),
	}
	fault := func(text string) { faults = append(faults, fmt.Errorf("%s.%s", key, text)) }
	hasPassword := a.Password != ""
	hasOAuth := a.OAuth2.TokenURL != "" || a.OAuth2.ClientID != "" || a.OAuth2.RefreshToken != ""
	if parsed, err := url.Parse(a.URL); err == nil && parsed.User != nil {
		fault("url: give the login as username and password, not in the URL")
	}
	if a.URL == "" && a.Username != "" {
		fault("url: is needed")
	}
	if a.Username == "" && (hasPassword || hasOAuth) {
		fault("username: is needed")
	}
	if a.Username != "" && hasPassword == hasOAuth {
		fault("password: give either it or oauth2")
	}
	if hasOAuth && (a.OAuth2.TokenURL == "" || a.OAuth2.ClientID == "") {
		fault("oauth2: needs token_url and client_id")
	}
	return errors.Join(faults...)
}
