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
				assert.True(t, utf8.ValidString(in.Subject+" "+in.Text+" "+in.Why+" "+in.From), "%#v", in)
				assert.NotContains(t, in.Subject+in.Why+in.From+in.ID, "\n")
			}
		}
	})
}

func FuzzReply(f *testing.F) {
	const secret = "sealedreplytoken"
	f.Add("Where is it?", "On its way.\n\nOn Mon, 4 Jan 2027, Ann <a@example.com> wrote:\n> Where is it?\n-- \nBob")
	f.Add("One\nTwo",
		"From: a\nSent: b\nTo: inbox+SealedReplyToken@example.com\nSubject: c\n\n"+openingLine+"\nOne\nYes\nTwo\n"+
			closingLine)
	f.Add("```", "```\n> code\n```\n________________\nSent from my phone")
	f.Fuzz(func(t *testing.T, sent, reply string) {
		answer := Page{Body: sent}.Reply(reply, secret)
		assert.NotContains(t, strings.ToLower(answer), secret)
		for _, kept := range splitLines(Trim(reply)) {
			assert.Contains(t, strings.ReplaceAll(reply, "\x00", ""), kept, "trimming makes nothing up")
		}
	})
}

// Whatever a sender writes, an answer above a quoted copy of it comes back as it was written.
func FuzzAnswerAboveTheQuote(f *testing.F) {
	f.Add("Where is my order?")
	f.Add("```\n-- \n" + closingLine + "\nOn Monday, Ann wrote:\n> x")
	f.Fuzz(func(t *testing.T, sent string) {
		page := Page{Body: sent}
		reply := "Refunded.\n\nOn Mon, 4 Jan 2027 at 10:00, <inbox@example.com> wrote:\n> " +
			strings.Join(splitLines(page.Text()), "\n> ")
		assert.Equal(t, "Refunded.", page.Reply(reply, "sealedreplytoken"))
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
