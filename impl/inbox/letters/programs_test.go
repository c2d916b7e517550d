package letters_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"mime/quotedprintable"
	"strings"
	"testing"

	"github.com/smallstep/pkcs7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/platform/mail"
)

// The mails in this file are built as the MIME RFCs and each program's documented habits describe. None was captured.

// part is a MIME part: its headers, an empty line and its content.
func part(contentType, content string, headers ...string) string {
	return strings.Join(append([]string{"Content-Type: " + contentType}, headers...), "\n") + "\n\n" + content
}

func multipart(subtype string, parts ...string) string {
	joined := strings.Join(parts, "")
	boundary := fmt.Sprintf("=_%.8x", sha256.Sum256([]byte(subtype+joined)))
	content := "This is a multi-part message in MIME format.\n--" + boundary + "\n" +
		strings.Join(parts, "\n--"+boundary+"\n") + "\n"
	return part(fmt.Sprintf("multipart/%s;\n\tboundary=%q", subtype, boundary), content+"--"+boundary+"--\n")
}

func inBase64(contentType, content string, headers ...string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(content))
	return part(contentType, encoded, append(headers, "Content-Transfer-Encoding: base64")...)
}

func quotedPrintable(contentType, content string) string {
	var encoded strings.Builder
	writer := quotedprintable.NewWriter(&encoded)
	_, _ = writer.Write([]byte(content)) // a Builder takes everything
	writer.Close()
	return part(contentType, strings.ReplaceAll(encoded.String(), "\r\n", "\n"),
		"Content-Transfer-Encoding: quoted-printable")
}

func plain(text string) string { return quotedPrintable("text/plain; charset=utf-8", text) }
func html(text string) string  { return quotedPrintable("text/html; charset=utf-8", text) }

var (
	picture   = inBase64(`image/png; name="chair.png"`, "\x89PNG", "Content-Disposition: inline; filename=chair.png")
	pdf       = inBase64("application/pdf", "%PDF", `Content-Disposition: attachment; filename="offer.pdf"`)
	signature = inBase64(`application/pkcs7-signature; name="smime.p7s"`, "signature")
)

func receive(t *testing.T, body string, headers ...string) mail.Incoming {
	t.Helper()
	raw := strings.Join(append(headers, "From: Ann <ann@example.com>", "MIME-Version: 1.0", body), "\n")
	incoming, err := mail.Parse([]byte(strings.ReplaceAll(raw, "\n", "\r\n")))
	require.NoError(t, err)
	return incoming
}

// copies are our mail as each program quotes it below a reply.
type copies struct{ plain, apple, gmail, thunderbird, outlookPlain, outlookHTML string }

func copiesOf(t *testing.T, page letters.Page) copies {
	ours, err := page.HTML()
	require.NoError(t, err)
	const wrote = "On 4 Jan 2027, at 10:00, Inbox <inbox@example.com> wrote:"
	const wroteHTML = `On 4 Jan 2027, at 10:00, Inbox &lt;<a href="mailto:inbox@example.com">inbox@example.com</a>&gt; wrote:`
	return copies{
		plain: "\n\n" + wrote + "\n" + quote(page.Text()),
		apple: `<div><br><blockquote type="cite"><div>` + wroteHTML + `</div><br class="Apple-interchange-newline"><div>` +
			"\ufeff" + ours + `</div></blockquote></div><br>`,
		gmail: `<br><div class="gmail_quote"><div dir="ltr" class="gmail_attr">` + wroteHTML + `<br></div>` +
			`<blockquote class="gmail_quote" style="margin:0 0 0 .8ex;border-left:1px solid #ccc">` + ours +
			`</blockquote></div>`,
		thunderbird: `<div class="moz-cite-prefix">` + wroteHTML + `<br></div><blockquote type="cite">` + ours +
			`</blockquote>`,
		outlookPlain: "\n\n________________________________\nFrom: Inbox <inbox@example.com>\nSent: Monday\nTo: Ann\n" +
			"Subject: Two questions\n\n" + page.Text(),
		outlookHTML: `<hr style="display:inline-block;width:98%"><div id="divRplyFwdMsg"><b>From:</b> Inbox<br>` +
			`<b>Sent:</b> Monday<br><b>To:</b> Ann<br><b>Subject:</b> Two questions<div>&nbsp;</div></div><div>` +
			ours + `</div>`,
	}
}

func opaquelySigned(t *testing.T, content string) string {
	signed, err := pkcs7.NewSignedData([]byte(content))
	require.NoError(t, err)
	encoded, err := signed.Finish()
	require.NoError(t, err)
	return inBase64(`application/pkcs7-mime; smime-type=signed-data; name="smime.p7m"`, string(encoded),
		`Content-Disposition: attachment; filename="smime.p7m"`)
}

func TestAReplyIsWhatAMailProgramWouldShow(t *testing.T) {
	t.Parallel()
	q := copiesOf(t, page)
	const before, after = "We have this one:", "It costs 40 euros."
	const both = before + "\n\n" + after
	const long = "We can ship all forty chairs to Norway by the end of the month, if you order today."
	for name, c := range map[string]struct{ mail, want string }{
		"Apple Mail, text around a picture": {
			multipart("mixed", plain(before+"\n"), picture, plain("\n"+after+q.plain)), both,
		},
		"Apple Mail, HTML around a file": {
			multipart("alternative", plain(before+"\n\ufffc\n"+after+q.plain),
				multipart("mixed", html(before), pdf, html(after+q.apple))), both,
		},
		"Apple Mail, HTML alone": {multipart("alternative", html("<div>Yes.</div>"+q.apple)), "Yes."},
		"Apple Mail, through Exchange": {
			multipart("mixed", plain(before), picture,
				inBase64("text/plain", after+q.plain, `Content-Disposition: attachment; filename="ATT00001.txt"`)), both,
		},
		"Thunderbird, flowed": {
			part("text/plain; charset=UTF-8; format=flowed",
				long[:32]+"\n"+long[32:]+"\n From Ann\n\n-- \nAnn, Sales"+q.plain),
			long + "\nFrom Ann",
		},
		"Thunderbird, flowed Japanese": {
			part("text/plain; charset=UTF-8; format=flowed; delsp=yes", "明日発送 \nします。"), "明日発送します。",
		},
		"Thunderbird, HTML below the quote": {html(q.thunderbird + "<p>Yes.</p><p>And <b>no</b>.</p>"), "Yes.\n\nAnd no."},
		"Thunderbird, OpenPGP": {
			multipart("signed", multipart("mixed", multipart("mixed", plain("Yes."+q.plain),
				part(`application/pgp-keys; name="key.asc"`, "key"))), part("application/pgp-signature", "signature")),
			"Yes.",
		},
		"Thunderbird, a text file shown inline": {
			multipart("mixed", plain("Yes."),
				part(`text/plain; name="notes.txt"`, "Private.", "Content-Disposition: inline")),
			"Yes.",
		},
		"Outlook, with a logo and a file": {
			multipart("mixed", multipart("related", multipart("alternative",
				plain("Yes.\n[cid:image001.png@01D9]"+q.outlookPlain),
				html(`<p class=MsoNormal>Yes.</p><img src="cid:image001.png@01D9">`+q.outlookHTML)), picture), pdf), "Yes.",
		},
		"Outlook, HTML alone": {
			html(`<head><title>Re</title><style>p{margin:0}</style></head><!--[if mso]>x<![endif]-->` +
				"<p class=MsoNormal>It co<span>sts</span>\n<b>40</b>.<o:p></o:p></p><p " +
				"class=MsoNormal><o:p>&nbsp;</o:p></p>" +
				`<p class=MsoNormal>Ann</p><div style="display:none">Hidden.</div>` + q.outlookHTML), "It costs 40.\n\nAnn",
		},
		"Outlook, Windows-1252 called Latin-1": {
			quotedPrintable("text/plain; charset=iso-8859-1", "It\x92s \x8040."), "It’s €40.",
		},
		"Outlook, Korean":              {inBase64(`text/plain; charset="ks_c_5601-1987"`, "\xb3\xd7"), "네"},
		"Outlook, signed in the clear": {multipart("signed", plain("Yes."+q.outlookPlain), signature), "Yes."},
		"Outlook, signed opaquely":     {opaquelySigned(t, plain("Yes."+q.outlookPlain)), "Yes."},
		"Gmail, with a picture": {
			multipart("related", multipart("alternative", plain(before+"\n[image: chair.png]\n"+after+q.plain),
				html("<div>"+before+`<br><img alt="chair.png"><br>`+after+"</div>"+q.gmail)), picture), both,
		},
		"Gmail, HTML alone": {
			html(`<div>Yes &amp; no:<ol><li>Chairs</li><li><a href="https://example.com/p">Prices</a></li></ol>` +
				`<blockquote style="margin:0 0 0 40px;border:none;padding:0px">Indented.</blockquote></div>` + q.gmail),
			"Yes & no:\n1. Chairs\n2. Prices <https://example.com/p>\nIndented.",
		},
		"an empty plain alternative": {multipart("alternative", plain(" \n"), html("Yes.")), "Yes."},
		"a stand-in for the HTML": {
			multipart("alternative", plain("Your program does not show HTML."), html("No.")), "No.",
		},
		"plain text and then HTML": {multipart("mixed", plain(before), html("<p>"+after+"</p>")), both},
		"a related part that names its root": {
			multipart(`related; start="<root>"`, picture, part("text/html", "Yes.", "Content-ID: <root>")), "Yes.",
		},
		"an attached mail": {
			multipart("mixed", plain("Yes."), part("message/rfc822", "From: boss@example.com\n\nStall them.",
				"Content-Disposition: inline")), "Yes.",
		},
		"an attached event": {
			multipart("mixed", plain("Yes."), part(`text/calendar; name="visit.ics"`, "METHOD:REQUEST",
				"Content-Disposition: attachment")), "Yes.",
		},
		"a table": {
			html("<table><tr><td>Chair</td><td>40</td></tr><tr><td>Desk</td><td>90</td></table>"), "Chair\t40\nDesk\t90",
		},
		"UTF-8 called ASCII":  {quotedPrintable("text/plain; charset=us-ascii", "Grüße"), "Grüße"},
		"ISO-2022-JP":         {part("text/plain; charset=ISO-2022-JP", "\x1b$B$O$$\x1b(B"), "はい"},
		"UTF-16":              {inBase64("text/plain; charset=utf-16", "\xfe\xff\x00J\x00a"), "Ja"},
		"a charset in a meta": {quotedPrintable("text/html", "<meta charset=koi8-r>\xe4\xc1"), "Да"},
		"a large embedded picture": {
			html(before + `<p><img src="data:image/png;base64,` + strings.Repeat("A", 2<<20) + `"></p>` + after), both,
		},
		"inline OpenPGP": {
			plain("-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nYes:\n- - chairs\n" +
				"-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----\n"), "Yes:\n- chairs",
		},
		"only a file":  {multipart("mixed", plain(""), pdf), ""},
		"only a quote": {html(q.gmail), ""},
	} {
		incoming := receive(t, c.mail)
		assert.Equal(t, c.want, page.Reply(incoming.Text, secret), name)
		assert.Equal(t, mail.Human, incoming.Kind, name)
		assert.False(t, incoming.Incomplete, name)
	}

	footer := plain("_______________________________________________\nSales mailing list")
	viaList := receive(t, multipart("mixed", plain("Yes."+q.plain), footer), "List-Id: <sales.example.com>")
	assert.Equal(t, "Yes.", page.Reply(viaList.Text, secret))
}

func TestWhatIsNoWrittenAnswerIsToldApart(t *testing.T) {
	t.Parallel()
	q := copiesOf(t, page)
	calendar := func(method string) string {
		return multipart("alternative", plain("Ann has answered."),
			inBase64("text/calendar; charset=utf-8; method="+method, "BEGIN:VCALENDAR\r\nMETHOD:"+method))
	}
	for name, c := range map[string]struct {
		mail string
		want mail.Kind
	}{
		"a reaction in Gmail": {
			multipart("alternative", plain("👍\n\nAnn reacted via Gmail"+q.plain),
				part("text/vnd.google.email-reaction+json", `{"version":1,"emoji":"👍"}`), html("👍")), mail.Automatic,
		},
		"a reaction in Outlook": {plain("[like]  Ann Lee reacted to your message:" + q.outlookPlain), mail.Automatic},
		"a reaction in Outlook, in German and HTML": {
			html(`<table><tr><td><img alt="heart" src="https://example.com/assets/reaction/heart.png"></td>` +
				`<td>Ann hat auf Ihre Nachricht reagiert:</td></tr></table>` + q.outlookHTML), mail.Automatic,
		},
		"a reaction under RFC 9078": {
			part("text/plain; charset=utf-8", "👍", "Content-Disposition: reaction"), mail.Automatic,
		},
		"a read receipt": {
			multipart("report; report-type=disposition-notification", plain("Your message was read."),
				part("message/disposition-notification", "Disposition: manual-action/MDN-sent-manually; displayed")),
			mail.Automatic,
		},
		"a calendar's answer": {calendar("REPLY"), mail.Automatic},
		"an invitation":       {calendar("REQUEST"), mail.Doubtful},
		"a typed emoji":       {plain("👍" + q.plain), mail.Human},
	} {
		assert.Equal(t, c.want, receive(t, c.mail).Kind, name)
	}

	for _, encrypted := range []string{
		multipart("encrypted", part("application/pgp-encrypted", "Version: 1"), part("application/octet-stream", "x")),
		inBase64("application/pkcs7-mime; smime-type=enveloped-data", "sealed"),
		plain("-----BEGIN PGP MESSAGE-----\n\nabc\n-----END PGP MESSAGE-----"),
	} {
		incoming := receive(t, encrypted)
		assert.True(t, incoming.Encrypted, encrypted)
		assert.Empty(t, incoming.Text)
	}
}

func TestEverySentenceIsReadOnceAndInOrderInAnyNesting(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var build func(sentences []string, depth int) string
	build = func(sentences []string, depth int) string {
		if depth == 0 {
			return []string{plain(strings.Join(sentences, "\n")), html(strings.Join(sentences, "<br>"))}[random.IntN(2)]
		}
		switch split := random.IntN(len(sentences) + 1); random.IntN(4) {
		case 0:
			return multipart("alternative", build(sentences, depth-1), build(sentences, depth-1))
		case 1:
			return multipart("related", build(sentences, depth-1), picture)
		case 2:
			return multipart("signed", build(sentences, depth-1), signature)
		default:
			return multipart("mixed", build(sentences[:split], depth-1), picture, build(sentences[split:], depth-1), pdf)
		}
	}
	sentences := []string{"Eins.", "Zwei.", "Fünf.", "Zwölf."}
	for range 200 {
		built := build(sentences, random.IntN(5))
		require.Equal(t, sentences, strings.Fields(receive(t, built).Text), built)
	}
}
