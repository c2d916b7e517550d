package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

const (
	// loginTimeout is how long a mail server has to take the login.
	loginTimeout = 30 * time.Second
	// roundTripTimeout is how long a mail may take to come back.
	roundTripTimeout = 2 * time.Minute
)

// errFound ends the watching of a folder once there is no more to learn.
var errFound = errors.New("found")

func (d Doctor) checkMail(ctx context.Context, cfg config.Config) {
	grants, closeGrants, err := openGrants(ctx, cfg)
	if err != nil {
		d.tell("mail", Fail, "%v", err)
		return
	}
	defer closeGrants()
	mailbox, err := inbox.NewMailbox(cfg.Inbox, grants, new(clock.Clock))
	if err != nil {
		d.tell("mail", Fail, "%v", err)
		return
	}
	sends, reads := false, false
	if mailbox.SMTP == nil {
		d.tell("smtp", OK, "not set, so messages wait in the console")
	} else {
		login, cancel := context.WithTimeout(ctx, loginTimeout)
		defer cancel()
		sends = d.judge("smtp", "connected to "+cfg.Inbox.SMTP.URL, mailbox.SMTP.Check(login),
			"Check inbox.smtp. Many providers want an app password or oauth2.")
	}
	if mailbox.IMAP != nil {
		err := watch(ctx, loginTimeout, mailbox, folderReader{opened: func() error { return errFound }})
		reads = d.judge("imap", "opened "+mailbox.Folder+" on "+cfg.Inbox.IMAP.URL, err,
			"Check inbox.imap, and that the account has IMAP turned on.")
	} else if mailbox.SMTP != nil {
		d.tell("imap", Warn,
			"not set, so replies by mail count only if something posts them to /v1/inbox/mail. Set inbox.imap.")
	}
	if d.Live && sends {
		d.tryMail(ctx, mailbox, reads)
	}
}

// openGrants opens the database if a login has a refresh token. The provider may replace that token when the doctor uses
// it, and the server then needs the new one.
func openGrants(ctx context.Context, cfg config.Config) (grants *mail.Grants, closeGrants func(), err error) {
	if cfg.Inbox.SMTP.OAuth2.RefreshToken == "" && cfg.Inbox.IMAP.OAuth2.RefreshToken == "" {
		return mail.NewGrants(nil, nil), func() {}, nil
	}
	if err := datadir.CheckMove(ctx, cfg); err != nil {
		return nil, nil, err
	}
	db, err := models.OpenWithoutMigrating(ctx, datadir.Source(cfg)) // an older server may be using it
	if err != nil {
		return nil, nil, err
	}
	if !db.Read(ctx).Migrator().HasTable(&models.MailGrant{}) {
		db.Close()
		return nil, nil, errors.New("start this version of the server once first: " +
			"checking the login may replace its refresh token, and the database cannot keep the new one yet")
	}
	key, err := datadir.SecretKey(ctx, cfg, db)
	if err != nil {
		db.Close()
		return nil, nil, err
	}
	return mail.NewGrants(db, key), func() { db.Close() }, nil
}

// tryMail writes to the reply address with a tag, as a person's reply does, and looks for the mail by IMAP.
func (d Doctor) tryMail(ctx context.Context, mailbox inbox.Mailbox, reads bool) {
	tag := "doctor-" + strings.ToLower(rand.Text())
	letter := mail.Letter{
		From:    mailbox.From,
		To:      mail.Tagged(mailbox.ReplyAddress, tag),
		ID:      tag + "@" + mail.Domain(mailbox.From.Address),
		Subject: "A test from switchboard doctor",
		Text:    "This mail checks that replies can reach the inbox. You can delete it.",
	}
	send := sync.OnceValue(func() error { return mailbox.SMTP.Send(ctx, letter) })
	if !reads {
		d.judge("mail", "sent to "+letter.To+"; see that it arrives", send(), "Check inbox.smtp.from.")
		return
	}
	err := watch(ctx, roundTripTimeout, mailbox, folderReader{opened: send, to: letter.To})
	d.judge("mail", "one sent to a tagged reply address came back", err,
		fmt.Sprintf("Mail to %s must arrive in the folder %s. "+
			"Check inbox.reply_address, spam filters, and that the provider takes +tags.", letter.To, mailbox.Folder))
}

func watch(ctx context.Context, limit time.Duration, mailbox inbox.Mailbox, reader folderReader) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	watcher := mail.Watcher{
		Account: mailbox.IMAP,
		Folder:  mailbox.Folder,
		Reader:  reader,
		Cursor:  mail.Cursor{MovedAt: time.Now()},
		Clock:   new(clock.Clock),
	}
	switch err := watcher.Watch(ctx); {
	case errors.Is(err, errFound):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("nothing came within %s", limit)
	default:
		return err
	}
}

// folderReader waits for a mail to one address.
type folderReader struct {
	opened func() error
	to     string
}

func (r folderReader) SaveCursor(context.Context, mail.Cursor) error { return r.opened() }

// Skipped ends the watch if the mail is the awaited one, since the cause is then errFound or a real fault.
func (r folderReader) Skipped(_ context.Context, _ uint32, headers mail.Incoming, cause error) error {
	if r.Wants(headers) {
		return cause
	}
	return nil
}

func (r folderReader) Wants(headers mail.Incoming) bool {
	return slices.Contains(headers.Recipients, r.to)
}

func (folderReader) Read(context.Context, []byte) error { return errFound }
