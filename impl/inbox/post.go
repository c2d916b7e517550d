package inbox

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	netmail "net/mail"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
)

// Post is the inbox's mail servers and addresses.
type Post struct {
	SMTP         *mail.Sender  // nil leaves messages in the owner's mailbox
	IMAP         *mail.Account // nil when replies are handed in, or not taken
	From         netmail.Address
	ReplyAddress string
}

// NewPost connects to nothing yet.
func NewPost(cfg config.Inbox) (Post, error) {
	from, err := netmail.ParseAddress(cmp.Or(cfg.SMTP.From, cfg.ReplyAddress, "inbox@localhost"))
	if err != nil {
		return Post{}, err
	}
	reply, err := netmail.ParseAddress(cmp.Or(cfg.ReplyAddress, from.String()))
	if err != nil {
		return Post{}, err
	}
	post := Post{From: *from, ReplyAddress: strings.ToLower(reply.Address)}
	if post.IMAP, err = account(cfg.IMAP.MailAccount); err != nil {
		return Post{}, fmt.Errorf("inbox.imap: %w", err)
	}
	smtp, err := account(cfg.SMTP.MailAccount)
	if err != nil {
		return Post{}, fmt.Errorf("inbox.smtp: %w", err)
	}
	if smtp != nil {
		post.SMTP = mail.NewSender(*smtp)
	}
	return post, nil
}

func account(cfg config.MailAccount) (*mail.Account, error) {
	server, err := url.Parse(cfg.URL)
	if cfg.URL == "" || err != nil {
		return nil, err
	}
	a := &mail.Account{URL: server, Username: cfg.Username, Password: cfg.Password, Tokens: tokenSource(cfg.OAuth2)}
	if cfg.CAFile != "" {
		pem, err := os.ReadFile(cfg.CAFile)
		if err != nil {
			return nil, err
		}
		if a.Roots = x509.NewCertPool(); !a.Roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", cfg.CAFile)
		}
	}
	return a, nil
}

func tokenSource(cfg config.OAuth2) oauth2.TokenSource {
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 5 * time.Second})
	switch {
	case cfg.TokenURL == "":
		return nil
	case cfg.RefreshToken == "":
		client := clientcredentials.Config{
			ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret, TokenURL: cfg.TokenURL, Scopes: cfg.Scopes,
		}
		return client.TokenSource(ctx)
	default:
		client := oauth2.Config{
			ClientID: cfg.ClientID, ClientSecret: cfg.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: cfg.TokenURL},
		}
		return client.TokenSource(ctx, &oauth2.Token{RefreshToken: cfg.RefreshToken})
	}
}
