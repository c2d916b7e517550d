package mail_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/mail"
)

func parse(t *testing.T, headers, body string) mail.Incoming {
	t.Helper()
	in, err := mail.Parse([]byte(strings.ReplaceAll("From: Sales <Sales@Example.com>\n"+headers+"\n\n"+body, "\n", "\r\n")))
	require.NoError(t, err)
	return in
}

func TestTextIsReadInAnyCharsetAndEncoding(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ charset, encoding, body, want string }{
		{"iso-8859-1", "quoted-printable", "Gr=FC=DFe", "Grüße"},
		{"windows-1252", "8bit", "\x8040", "€40"},
		{"koi8-r", "8bit", "\xe4\xc1", "Да"},
		{"shift_jis", "8bit", "\x82\xcd\x82\xa2", "はい"},
		{"gb2312", "base64", "usO1xA==", "好的"},
	} {
		in := parse(t, "Content-Type: text/plain; charset="+c.charset+"\nContent-Transfer-Encoding: "+c.encoding, c.body)
		assert.Equal(t, c.want, in.Text)
		assert.Equal(t, "sales@example.com", in.From)
	}
}

func TestAutomaticMailIsToldFromAPersons(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]mail.Kind{
		"Auto-Submitted: auto-replied; owner=x":     mail.Automatic,
		"X-Autoreply: yes":                          mail.Automatic,
		"Precedence: auto_reply":                    mail.Automatic,
		"Return-Path: <>":                           mail.Automatic,
		"Subject: Automatic reply: Two questions":   mail.Automatic,
		"Subject: Out of Office":                    mail.Automatic,
		"Auto-Submitted: auto-generated (helpdesk)": mail.Doubtful,
		"X-Switchboard: 1":                          mail.Own,
		"Auto-Submitted: No":                        mail.Human,
		"X-Auto-Response-Suppress: All":             mail.Human,
		"Precedence: list":                          mail.Human,
		"Subject: Re: Out of office: who covers it": mail.Human,
	} {
		assert.Equal(t, want, parse(t, header, "text").Kind, header)
	}
}

func TestOnlyAReportOfFailureIsABounce(t *testing.T) {
	t.Parallel()
	const header = "Content-Type: multipart/report; report-type=delivery-status; boundary=b"
	report := func(action string) mail.Incoming {
		return parse(t, header, "--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\nAction: "+action+
			"\nDiagnostic-Code: smtp; 550 no such user\n--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: "+
			"<ours@example.com>\n--b--\n")
	}
	failed := report("failed")
	assert.Equal(t, mail.Bounce, failed.Kind)
	assert.Equal(t, "smtp; 550 no such user", failed.Evidence)
	assert.Equal(t, []string{"ours@example.com"}, failed.References)
	assert.Equal(t, mail.Automatic, report("delayed").Kind)

	headers, err := mail.ParseHeaders([]byte("From: postmaster@example.com\r\n" + header + "\r\n\r\n"))
	require.NoError(t, err)
	assert.Equal(t, mail.Bounce, headers.Kind)
}

func TestWhatIsNotMailIsRefused(t *testing.T) {
	t.Parallel()
	for _, raw := range []string{"", "just words", `{"from": "a"}`} {
		_, err := mail.Parse([]byte(raw))
		assert.Error(t, err, raw)
	}
}

func TestWhatStatesNoTypeIsPlainText(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "Größe", strings.TrimSpace(parse(t, "Subject: In UTF-8", "Größe").Text))
	assert.Equal(t, "Größe", strings.TrimSpace(parse(t, "Subject: In Latin-1", "Gr\xf6\xdfe").Text))
	assert.Equal(t, "Größe", parse(t, "Content-Type: multipart/mixed; boundary=b", "--b\n\nGröße\n--b--").Text)
}

func TestAMailThatIsCutOffIsIncomplete(t *testing.T) {
	t.Parallel()
	data := strings.Repeat(strings.Repeat("A", 76)+"\r\n", mail.MaxSize/78+1)
	for _, disposition := range []string{"attachment", "inline"} {
		start := "From: a@example.com\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nYes.\r\n--b\r\n" +
			"Content-Type: image/png\r\nContent-Transfer-Encoding: base64\r\nContent-Disposition: " + disposition +
			"\r\n\r\n"
		in, err := mail.Parse([]byte(start + data)[:mail.MaxSize])
		require.NoError(t, err)
		assert.Equal(t, "Yes.", in.Text)
		assert.True(t, in.Incomplete, disposition)
	}
}
