package attachments

import (
	"mime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/gen/api"
)

func TestAFileGetsANameAndATypeThatCanBeSavedAndMailed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, contentType, wantName, wantType string }{
		{`C:\Users\a\Scan.PDF`, "", "Scan.PDF", "application/pdf"},
		{"..", "TEXT/CSV; Charset=latin1; header=present", "attachment.csv", "text/csv; charset=latin1"},
		{strings.Repeat("é", 150) + ".pdf", "pdf", strings.Repeat("é", 98) + ".pdf", "application/pdf"},
		{"a.png", "image/" + strings.Repeat("x", 1000), "a.png", "image/png"},
	} {
		name, contentType := describe(api.InboxFile{Name: c.name, ContentType: c.contentType})
		assert.Equal(t, []string{c.wantName, c.wantType}, []string{name, contentType})
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("../.a\r\n\u202egpj.exe", "text/html\r\nX: 1", []byte("<p>"))
	f.Add(strings.Repeat("a", 199)+" "+strings.Repeat("日", 30), `text/plain; charset="a b"`, []byte{})
	f.Fuzz(func(t *testing.T, givenName, givenType string, data []byte) {
		name, contentType := describe(api.InboxFile{Name: givenName, ContentType: givenType, Data: data})
		assert.True(t, utf8.ValidString(name) && name != "" && len(name) <= maxName, "%q", name)
		assert.False(t, strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name+contentType, unicode.IsControl), "%q", name)
		assert.Equal(t, strings.Trim(name, ". "), name)
		_, _, err := mime.ParseMediaType(contentType)
		require.NoError(t, err)

		_, disposition, err := mime.ParseMediaType(mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		require.NoError(t, err)
		assert.Equal(t, name, disposition["filename"])
	})
}
