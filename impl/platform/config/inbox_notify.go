package config

import (
	"errors"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/webhook"
)

// Notify says where the owner hears of what would otherwise go unseen.
type Notify struct {
	Email  string `yaml:"email"`
	URL    string `yaml:"url"`
	Secret string `yaml:"secret"`
	// Events narrows what is told. Empty is everything.
	Events []string `yaml:"events"`
	// ServerURL is where the reader of a notice reaches the console. Empty means where the server listens.
	ServerURL string `yaml:"server_url"`
	// AnswerByMail puts an agent's request into the mail about it, and lets a reply from Email decide it.
	AnswerByMail bool `yaml:"answer_by_mail"`
}

// checkInbox checks the keys inbox, notify and public_listen.
func (c *Config) checkInbox() error {
	n := &c.Notify
	faults := []error{
		c.Inbox.check(), optionalMailbox("notify.email", n.Email), optionalURL("notify.url", n.URL, "https", "http"),
	}
	if c.PublicListen != "" {
		faults = append(faults, address("public_listen", c.PublicListen))
	}
	if c.PublicListen == c.Listen && !strings.HasSuffix(c.Listen, ":0") {
		faults = append(faults, errors.New("public_listen: it needs another address than listen"))
	}
	if n.Email != "" && c.Inbox.SMTP.URL == "" {
		faults = append(faults, errors.New("notify.email: needs inbox.smtp"))
	}
	faults = append(faults, optionalURL("notify.server_url", n.ServerURL, "https", "http"))
	if n.AnswerByMail && n.Email == "" {
		faults = append(faults, errors.New("notify.answer_by_mail: needs notify.email"))
	}
	if n.Secret != "" && !webhook.IsSecret(n.Secret) {
		faults = append(faults,
			errors.New("notify.secret: must be 24 bytes or more in base64; `openssl rand -base64 32` makes one"))
	}
	for i := range n.Events {
		faults = append(faults, oneOf("notify.events", &n.Events[i],
			"draft_waiting", "draft_failed", "delivery_failed", "reply_refused", "mail_login_failed", "sign_in_lapsed",
			"job_ended", "approval_waiting", "schedule_missed", "message_due_soon", "message_overdue", "budget_spent"))
	}
	return errors.Join(faults...)
}
