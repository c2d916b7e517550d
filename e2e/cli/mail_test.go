package cli_test

import (
	"bytes"
	"io"
	"net"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-smtp"

	"github.com/switchboard/switchboard/e2e/harness"
)

// mailServers starts an SMTP server that delivers everything into one account of an IMAP server.
func (s *stage) mailServers([]string) {
	const address, password = "inbox@example.com", "imap-password"
	account, accounts := imapmemserver.NewUser(address, password), imapmemserver.New()
	s.Check(account.Create("INBOX", nil))
	accounts.AddUser(account)
	reader := imapserver.New(&imapserver.Options{
		InsecureAuth: true,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		},
	})
	writer := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return delivery{account}, nil }))
	s.configure("inbox", harness.Config{
		"smtp": harness.Config{"url": "smtp://" + s.listen(writer.Serve), "from": address},
		"imap": harness.Config{"url": "imap://" + s.listen(reader.Serve), "username": address, "password": password},
	})
}

func (s *stage) listen(serve func(net.Listener) error) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.Check(err)
	s.tb.Cleanup(func() { listener.Close() })
	go func() { _ = serve(listener) }()
	return listener.Addr().String()
}

type delivery struct{ account *imapmemserver.User }

func (delivery) Mail(string, *smtp.MailOptions) error { return nil }
func (delivery) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (delivery) Reset()                               {}
func (delivery) Logout() error                        { return nil }

func (d delivery) Data(mail io.Reader) error {
	raw, err := io.ReadAll(mail)
	if err == nil {
		_, err = d.account.Append("INBOX", bytes.NewReader(raw), &imap.AppendOptions{})
	}
	return err
}
