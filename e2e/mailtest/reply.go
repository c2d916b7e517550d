package mailtest

import (
	"bytes"
	"html"
	"image"
	"image/png"
	"net/mail"
	"strings"
	"testing"

	"github.com/jhillyerd/enmime/v2"
	"github.com/stretchr/testify/require"
)

// Reply is what a mail program sends when a person answers a mail above its quote, under a signature with a logo. The files
// are PDFs, by name.
func Reply(tb testing.TB, raw, author, text string, files map[string][]byte) string {
	tb.Helper()
	original, err := enmime.ReadEnvelope(strings.NewReader(raw))
	require.NoError(tb, err)
	to, err := mail.ParseAddress(original.GetHeader("Reply-To"))
	require.NoError(tb, err)
	var logo bytes.Buffer
	require.NoError(tb, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 160, 48))))

	const wrote = "On Mon, 4 Jan 2027 at 10:00, the inbox <inbox@example.com> wrote:"
	quoted := "> " + strings.ReplaceAll(strings.ReplaceAll(original.Text, "\r", ""), "\n", "\n> ")
	builder := enmime.Builder().From("", author).To("", to.Address).Subject("Re: "+original.GetHeader("Subject")).
		Header("In-Reply-To", original.GetHeader("Message-ID")).
		Text([]byte(text+"\n\n"+wrote+"\n"+quoted)).
		HTML([]byte("<p>"+text+`</p><img src="cid:logo@example.com"><p>`+html.EscapeString(wrote)+
			`</p><blockquote type="cite">`+original.HTML+"</blockquote>")).
		AddInline(logo.Bytes(), "image/png", "logo.png", "logo@example.com")
	for name, content := range files {
		builder = builder.AddAttachment(content, "application/pdf", name)
	}
	root, err := builder.Build()
	require.NoError(tb, err)
	var reply strings.Builder
	require.NoError(tb, root.Encode(&reply))
	return reply.String()
}
