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
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
)

// mailPatience is how long a mail may take to come round.
const mailPatience = 2 * time.Minute

// errFound ends the watching of a folder once there is no more to learn.
var errFound = errors.New("found")

func (d Doctor) checkMail(ctx context.Context, cfg config.Inbox) {
	post, err := inbox.NewPost(cfg)
	if err != nil {
		d.tell("mail", Fail, "%v", err)
		return
	}
	sends, reads := false, false
	if post.SMTP == nil {
		d.tell("smtp", OK, "not set, so messages wait in the console")
	} else {
		sends = d.judge("smtp", "connected to "+cfg.SMTP.URL, post.SMTP.Check(ctx),
			"Check inbox.smtp. Many providers want an app password or oauth2.")
	}
	if post.IMAP != nil {
		err := watch(ctx, patience, *post.IMAP, cfg.IMAP.Folder, folderReader{opened: func() error { return errFound }})
		reads = d.judge("imap", "opened "+cfg.IMAP.Folder+" on "+cfg.IMAP.URL, err,
			"Check inbox.imap, and that the account has IMAP turned on.")
	} else if post.SMTP != nil {
		d.tell("imap", Warn,
			"not set, so replies by mail count only if something posts them to /v1/inbox/mail. Set inbox.imap.")
	}
	if d.Live && sends {
		d.tryMail(ctx, post, cfg.IMAP.Folder, reads)
	}
}

// tryMail writes to the reply address with a tag, as a person's reply does, and looks for the mail by IMAP.
func (d Doctor) tryMail(ctx context.Context, post inbox.Post, folder string, reads bool) {
	tag := "doctor-" + strings.ToLower(rand.Text())
	letter := mail.Letter{
		From: post.From, To: mail.Tagged(post.ReplyAddress, tag), ID: tag + "@" + mail.Domain(post.From.Address),
		Subject: "A test from switchboard doctor",
		Text:    "This mail checks that replies can reach the inbox. You can delete it.",
	}
	if !reads {
		d.judge("mail", "sent to "+letter.To+"; see that it arrives", post.SMTP.Send(ctx, letter), "Check inbox.smtp.from.")
		return
	}
	send := sync.OnceValue(func() error { return post.SMTP.Send(ctx, letter) })
	err := watch(ctx, mailPatience, *post.IMAP, folder, folderReader{opened: send, to: letter.To})
	d.judge("mail", "one sent to a tagged reply address came back", err,
		fmt.Sprintf("Mail to %s must arrive in the folder %s. "+
			"Check inbox.reply_address, spam filters, and that the provider takes +tags.", letter.To, folder))
}

func watch(ctx context.Context, limit time.Duration, account mail.Account, folder string, reader folderReader) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := mail.Watch(ctx, account, folder, mail.Cursor{At: time.Now()}, reader); {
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

func (r folderReader) Reached(context.Context, mail.Cursor) error { return r.opened() }

func (r folderReader) Wants(headers mail.Incoming) bool {
	return slices.Contains(headers.Recipients, r.to)
}

func (folderReader) Read(context.Context, []byte) error { return errFound }
