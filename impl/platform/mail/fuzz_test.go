package mail

import (
	"bytes"
	netmail "net/mail"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	f.Add("From: Ann <ann@example.com>\r\nTo: inbox+tag@example.com\r\nSubject: " +
		"=?iso-8859-1?Q?Gr=F6=DFe?=\r\nReferences: <a@b>\r\n\r\nYes.\r\n")
	f.Add("From: a@example.com\nContent-Type: text/html; charset=utf-16\nContent-Transfer-Encoding: " +
		"base64\n\n//48AHAAPgBhAA==\n")
	f.Add("From: a@example.com\nContent-Type: text/html\n\n<table><tr><td><blockquote><a href=x>a</a></blockquote></table>")
	f.Add("From: MAILER-DAEMON@example.com\nContent-Type: multipart/report; boundary=b\n\n--b\nContent-Type: " +
		"message/delivery-status\n\n" +
		"Action: failed\nDiagnostic-Code: smtp; 550\n--b\nContent-Type: message/rfc822\n\nMessage-ID: <a@b>\n--b--\n")
	f.Fuzz(func(t *testing.T, raw string) {
		for _, parse := range []func([]byte) (Incoming, error){Parse, ParseHeaders} {
			if in, err := parse([]byte(raw)); err == nil {
				assert.True(t, utf8.ValidString(in.Subject+" "+in.Text+" "+in.Evidence+" "+in.From), "%#v", in)
				assert.NotContains(t, in.Subject+in.Evidence+in.From+in.ID, "\n")
			}
		}
	})
}

func FuzzLetter(f *testing.F) {
	f.Add("Shop", "Hello\r\nBcc: someone@example.com", "Body\r\n.\r\n")
	f.Add("=?utf-8?q?a=0D=0A?=", strings.Repeat("日本語 ", 80), "\x00")
	f.Fuzz(func(t *testing.T, name, subject, text string) {
		headers := func(l Letter) (names []string) {
			l.From.Address, l.To, l.ID = "inbox@example.com", "desk@example.com", "id@example.com"
			message, err := l.message()
			require.NoError(t, err)
			var raw bytes.Buffer
			_, err = message.WriteTo(&raw)
			require.NoError(t, err)
			read, err := netmail.ReadMessage(&raw)
			require.NoError(t, err)
			for header := range read.Header {
				names = append(names, header)
			}
			return names
		}
		assert.ElementsMatch(t, headers(Letter{}),
			headers(Letter{From: netmail.Address{Name: name}, Subject: subject, Text: text}))
	})
}
