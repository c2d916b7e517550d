package mail_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"mime"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encodedPart(content []byte, headers ...string) string {
	return strings.Join(headers, "\n") + "\nContent-Transfer-Encoding: base64\n\n" +
		base64.StdEncoding.EncodeToString(content)
}

func joined(subtype string, parts ...string) string {
	return "Content-Type: multipart/" + subtype + "; boundary=" + subtype + "\n\n--" + subtype + "\n" +
		strings.Join(parts, "\n--"+subtype+"\n") + "\n--" + subtype + "--"
}

func TestOnlyWhatItsAuthorMeantIsAFile(t *testing.T) {
	t.Parallel()
	picture := func(width, height int, headers ...string) string {
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))))
		return encodedPart(encoded.Bytes(), append(headers, `Content-Type: image/png; name="p.png"`)...)
	}
	const embedded, inline, attached = "Content-ID: <p@x>", "Content-Disposition: inline", "Content-Disposition: attachment"
	const text = "Content-Type: text/plain\n\nYes."
	shown := func(markup, picture string) string {
		return joined("related", joined("alternative", text, "Content-Type: text/html\n\n<p>Yes.</p>"+markup), picture)
	}
	for name, c := range map[string]struct {
		mail  string
		files int
	}{
		"a logo":                      {shown(`<img src="cid:p@x">`, picture(180, 60, embedded, inline)), 0},
		"a banner":                    {shown(`<img src="cid:p@x">`, picture(600, 120, embedded)), 0},
		"a logo, shown smaller":       {shown(`<img width=120 src="cid:p@x">`, picture(1200, 600, embedded, inline)), 0},
		"a logo called an attachment": {shown(`<img src="cid:p@x">`, picture(180, 60, embedded, attached)), 0},
		"a large picture in a signature": {
			shown(`<div class="gmail_signature"><img src="cid:p@x"></div>`, picture(800, 600, embedded, inline)), 0,
		},
		"a picture in the quote": {shown(`<blockquote><img src="cid:p@x"></blockquote>`,
			picture(800, 600, embedded)), 0},
		"a pasted screenshot": {shown(`<img src="cid:p@x">`, picture(800, 600, embedded, inline)), 1},
		"a telephone's screen": {shown(`<img height=500 src="cid:p@x">`,
			picture(390, 844, embedded, inline)), 1},
		"a small picture attached, as by Gmail":    {joined("mixed", text, picture(20, 20, embedded, attached)), 1},
		"a small picture placed, as by Apple Mail": {joined("mixed", text, picture(20, 20, inline), text), 1},
		"a file inside the HTML alternative": {
			joined("alternative", text, joined("mixed", "Content-Type: text/html\n\nYes.", picture(20, 20, attached))), 1,
		},
		"a key and a signature": {
			joined("signed", joined("mixed", text, "Content-Type: application/pgp-keys\n"+attached+"\n\nkey"),
				"Content-Type: application/pgp-signature\n\nsignature"), 0,
		},
	} {
		headers, body, _ := strings.Cut(c.mail, "\n\n")
		assert.Len(t, parse(t, headers, body).Files, c.files, name)
	}
}

func TestATextFileKeepsItsBytes(t *testing.T) {
	t.Parallel()
	content := []byte("\xef\xbb\xbfPr\xe9nom;Montant\r\nZo\xeb;\x8040\n")
	for _, contentType := range []string{
		"text/csv", "text/csv; charset=windows-1252", "text/plain; charset=utf-16", "text/csv; charset=cp850; name=a.csv",
	} {
		headers, body, _ := strings.Cut(joined("mixed", "Content-Type: text/plain\n\nYes.", encodedPart(content,
			"Content-Type: "+contentType, "Content-Disposition: attachment; filename*=utf-8''%C3%A9t%C3%A9.csv")), "\n\n")
		files := parse(t, headers, body).Files
		require.Len(t, files, 1)
		assert.Equal(t, content, files[0].Data, contentType)
		assert.Equal(t, "été.csv", files[0].Name)
		assert.False(t, files[0].Damaged)
	}
}

func FuzzAFileComesOutAsItWentIn(f *testing.F) {
	f.Add("text/csv; charset=utf-16", []byte("\xff\xfea\x00\r\n"))
	f.Add("application/pdf", []byte("%PDF\r\n.\r\n--mixed--"))
	f.Add("text/html; charset=utf-7", []byte("<meta charset=koi8-r>+AOk-\xe9"))
	f.Add("image/png", []byte{})
	f.Fuzz(func(t *testing.T, contentType string, content []byte) {
		mediaType, parameters, err := mime.ParseMediaType(contentType)
		if err != nil || !regexp.MustCompile(`^(text|image|application)/\w+$`).MatchString(mediaType) ||
			mediaType == "text/calendar" {
			t.Skip()
		}
		header := mime.FormatMediaType(mediaType, map[string]string{"name": "a", "charset": parameters["charset"]})
		headers, body, _ := strings.Cut(joined("mixed", "Content-Type: text/plain\n\nYes.",
			encodedPart(content, "Content-Type: "+header, "Content-Disposition: attachment")), "\n\n")
		files := parse(t, headers, body).Files
		require.Len(t, files, 1)
		assert.Equal(t, string(content), string(files[0].Data))
		assert.False(t, files[0].Damaged)
	})
}
