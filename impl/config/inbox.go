package config

// Inbox holds the inbox's settings.
type Inbox struct {
	PublicURL         string `yaml:"public_url"`
	RequestsPerMinute int    `yaml:"requests_per_minute"`
}

func defaultInbox() Inbox { return Inbox{RequestsPerMinute: 60} }

func (i *Inbox) check() error {
	return positive("inbox.requests_per_minute", i.RequestsPerMinute)
}
