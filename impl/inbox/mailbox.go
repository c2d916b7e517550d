package inbox

import (
	"cmp"
	"fmt"
	netmail "net/mail"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/mail"
)

// Mailbox is the inbox's mail servers and addresses.
type Mailbox struct {
	// SMTP is nil when messages are not mailed, and only wait in the console.
	SMTP *mail.Sender
	// IMAP is nil when replies are handed in through the API, or not taken at all.
	IMAP         *mail.Account
	Folder       string
	From         netmail.Address
	ReplyAddress string
}

// NewMailbox connects to nothing yet.
func NewMailbox(cfg config.Inbox, grants *mail.Grants, clock *clock.Clock) (Mailbox, error) {
	from, err := netmail.ParseAddress(cmp.Or(cfg.SMTP.From, cfg.ReplyAddress, "inbox@localhost"))
	if err != nil {
		return Mailbox{}, err
	}
	reply, err := netmail.ParseAddress(cmp.Or(cfg.ReplyAddress, from.String()))
	if err != nil {
		return Mailbox{}, err
	}
	imap, err := mail.NewAccount(cfg.IMAP.MailAccount, grants)
	if err != nil {
		return Mailbox{}, fmt.Errorf("inbox.imap: %w", err)
	}
	smtp, err := mail.NewAccount(cfg.SMTP.MailAccount, grants)
	if err != nil {
		return Mailbox{}, fmt.Errorf("inbox.smtp: %w", err)
	}
	mailbox := Mailbox{IMAP: imap, Folder: cfg.IMAP.Folder, From: *from, ReplyAddress: strings.ToLower(reply.Address)}
	if smtp != nil {
		mailbox.SMTP = mail.NewSender(smtp, clock)
	}
	return mailbox, nil
}

// IsOurs reports whether mail to an address comes to the inbox, with or without a tag after "+".
func (m Mailbox) IsOurs(address string) bool {
	local, _, _ := strings.Cut(address[:strings.LastIndexByte(address, '@')], "+")
	untagged := local + "@" + mail.Domain(address)
	for _, ours := range []string{m.ReplyAddress, m.From.Address} {
		if strings.EqualFold(ours, address) || strings.EqualFold(ours, untagged) {
			return true
		}
	}
	return false
}

// LoginFailed is the notice of a login that the server of a protocol, "smtp" or "imap", has refused.
func LoginFailed(protocol, cause string) Notice {
	return Notice{
		Event:       api.NotificationEventMailLoginFailed,
		Title:       "The login of inbox." + protocol + " was refused",
		Detail:      fmt.Sprintf("%.500s\n\nCorrect the account or the configuration. Mail waits until then.", cause),
		ThrottleKey: protocol,
	}
}
