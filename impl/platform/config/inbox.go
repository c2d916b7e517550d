package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// maxClassifierTimeout keeps a sender's request short of what reverse proxies allow.
const maxClassifierTimeout = 40 * time.Second

// Inbox holds the inbox's settings. docs/inbox.md describes each key.
type Inbox struct {
	PublicURL         string      `yaml:"public_url"`
	RequestsPerMinute int         `yaml:"requests_per_minute"`
	Classifier        Classifier  `yaml:"classifier"`
	ModelCalls        ModelBudget `yaml:"model_calls"`
	SMTP              SMTP        `yaml:"smtp"`
	IMAP              IMAP        `yaml:"imap"`
	ReplyAddress      string      `yaml:"reply_address"`
	Callbacks         Callbacks   `yaml:"callbacks"`
	Attachments       Attachments `yaml:"attachments"`
}

// Attachments says how much each sender's stored files may come to.
type Attachments struct {
	QuotaMiB int `yaml:"quota_mib"`
	// RegisteredQuotaMiB is for a sender that registered itself.
	RegisteredQuotaMiB int `yaml:"registered_quota_mib"`
}

// Classifier says how free-form messages get their action.
type Classifier struct {
	Profile string        `yaml:"profile"`
	Timeout time.Duration `yaml:"timeout"`
	Cutoff  float64       `yaml:"cutoff"`
}

// CheckProfile takes the names of the server's profiles, which without any in the file depend on its PATH.
func (c Classifier) CheckProfile(names []string) error {
	if c.Profile != "" && !slices.Contains(names, c.Profile) {
		return fmt.Errorf("inbox.classifier.profile: there is no profile %q, only %s", c.Profile, strings.Join(names, ", "))
	}
	return nil
}

// ModelBudget caps the classifications and drafts that senders can cause in one UTC day.
type ModelBudget struct {
	PerDay          int `yaml:"per_day"`
	PerSenderPerDay int `yaml:"per_sender_per_day"`
}

// Callbacks says where callbacks, pushes and actions' webhooks may be posted, beside public addresses.
type Callbacks struct {
	AllowNetworks []Network `yaml:"allow_networks"`
}

// Network is an IP range, or one address.
type Network struct{ netip.Prefix }

// UnmarshalText reads 10.0.0.0/8 or 10.1.2.3.
func (n *Network) UnmarshalText(text []byte) (err error) {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(address, address.BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return fmt.Errorf("%q is not an IP address or a range such as 10.0.0.0/8", text)
	}
	return nil
}

func defaultInbox() Inbox {
	return Inbox{
		RequestsPerMinute: 60,
		Classifier:        Classifier{Timeout: 20 * time.Second, Cutoff: 0.3},
		ModelCalls:        ModelBudget{PerDay: 200, PerSenderPerDay: 50},
		IMAP:              IMAP{Folder: "INBOX"},
		Attachments:       Attachments{QuotaMiB: 500, RegisteredQuotaMiB: 50},
	}
}

func (i *Inbox) check() error {
	i.PublicURL = strings.TrimRight(i.PublicURL, "/")
	faults := []error{
		positive("inbox.requests_per_minute", i.RequestsPerMinute),
		positive("inbox.classifier.timeout", i.Classifier.Timeout),
		positive("inbox.model_calls.per_day", i.ModelCalls.PerDay),
		positive("inbox.model_calls.per_sender_per_day", i.ModelCalls.PerSenderPerDay),
		optionalURL("inbox.public_url", i.PublicURL, "https", "http"),
		i.SMTP.check("inbox.smtp", "smtp", "smtps"),
		i.IMAP.check("inbox.imap", "imaps", "imap"),
		optionalMailbox("inbox.reply_address", i.ReplyAddress),
	}
	if i.SMTP.URL != "" {
		i.SMTP.From = cmp.Or(i.SMTP.From, i.SMTP.Username)
		faults = append(faults, mailbox("inbox.smtp.from", i.SMTP.From))
	}
	if i.Attachments.QuotaMiB < 0 || i.Attachments.RegisteredQuotaMiB < 0 {
		faults = append(faults, errors.New("inbox.attachments: a quota cannot be negative; 0 refuses all files"))
	}
	if i.IMAP.URL != "" && i.IMAP.Username == "" {
		faults = append(faults, errors.New("inbox.imap.username: is needed"))
	}
	if !(i.Classifier.Cutoff >= 0 && i.Classifier.Cutoff <= 1) {
		faults = append(faults, errors.New("inbox.classifier.cutoff: must be from 0 to 1"))
	}
	if i.Classifier.Timeout > maxClassifierTimeout {
		faults = append(faults,
			fmt.Errorf("inbox.classifier.timeout: the most is %s, since the sender waits for it", maxClassifierTimeout))
	}
	return errors.Join(faults...)
}

// optionalURL does not repeat the value, which may hold a password.
func optionalURL(key, value string, schemes ...string) error {
	parsed, err := url.Parse(value)
	if value != "" && (err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme)) {
		return fmt.Errorf("%s: must be a URL that starts with %s://", key, strings.Join(schemes, ":// or "))
	}
	return nil
}

func mailbox(key, value string) error {
	if _, err := mail.ParseAddress(value); err != nil {
		return fmt.Errorf("%s: %q is not a mail address, such as inbox@example.com", key, value)
	}
	return nil
}

func optionalMailbox(key, value string) error {
	if value == "" {
		return nil
	}
	return mailbox(key, value)
}
