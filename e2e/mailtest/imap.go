package mailtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/stretchr/testify/require"
)

// The login of the one account on an IMAP server.
const (
	Username     = "inbox@example.com"
	IMAPPassword = "imap-password"
)

// IMAP is an account with the folder INBOX.
type IMAP struct {
	*imapmemserver.User
	Address string
	tb      testing.TB
}

// StartIMAP returns a server whose options the test may change.
func StartIMAP(tb testing.TB, changes ...func(*imapserver.Options)) *IMAP {
	tb.Helper()
	user, accounts := imapmemserver.NewUser(Username, IMAPPassword), imapmemserver.New()
	require.NoError(tb, user.Create("INBOX", nil))
	accounts.AddUser(user)
	options := &imapserver.Options{
		InsecureAuth: true,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		},
	}
	for _, change := range changes {
		change(options)
	}
	server, listener := imapserver.New(options), Listen(tb)
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(func() { server.Close() })
	return &IMAP{User: user, Address: listener.Addr().String(), tb: tb}
}

// Put delivers a mail. Mails are given the UIDs 1, 2, 3 and so on.
func (m *IMAP) Put(raw string) {
	m.tb.Helper()
	_, err := m.Append("INBOX", strings.NewReader(raw), &imap.AppendOptions{})
	require.NoError(m.tb, err)
}

// HangUp is an answer for Intercept that closes the connection.
const HangUp = "hang up"

// Intercept changes Address to that of a proxy, which shows each command to answer without its tag. Unless the result is
// empty, the client gets that, such as "NO Try later", and the server never sees the command.
func (m *IMAP) Intercept(answer func(command string) string) {
	listener, behind := Listen(m.tb), m.Address
	m.Address = listener.Addr().String()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, behind, answer)
		}
	}()
}

func relay(client net.Conn, address string, answer func(string) string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	for lines := bufio.NewScanner(client); lines.Scan(); {
		tag, command, _ := strings.Cut(lines.Text(), " ")
		switch reply := answer(command); reply {
		case HangUp:
			return
		case "":
			fmt.Fprintf(server, "%s\r\n", lines.Text())
		default:
			fmt.Fprintf(client, "%s %s\r\n", tag, reply)
		}
	}
}
