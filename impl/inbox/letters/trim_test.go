package letters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/inbox/letters"
)

const secret = "tokentokentoken"

var page = letters.Page{
	Sender:     []letters.Row{{"From", "shop-agent"}, {"Subject", "Two questions"}},
	Body:       "Can you ship to Norway?\nAnd is there a discount, yes or no?",
	Parameters: []letters.Row{{"quantity", "40"}},
	Routing:    []letters.Row{{"Routed to", "sales@example.com"}, {"Message", "msg_abcdefghijklmnop"}},
	HowToReply: "Reply to this mail to answer.",
}

func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ") + "\n"
}

// The bodies are the test set of Discourse's email_reply_trimmer (MIT).
func TestRepliesFromManyMailProgramsAreTrimmed(t *testing.T) {
	t.Parallel()
	// In these we keep more than is expected, because the same rule would cut real answers.
	keepsMore := map[string]string{
		"embedded_email_7.txt":  "text below a line of underscores is taken for a signature",
		"embedded_email_11.txt": "any line that starts with a date and time is taken for an attribution",
		"signatures.txt":        `"Someone from mobile" is taken for a signature`,
	}
	folder := shared.Path(t, "cases/email-replies")
	files, err := os.ReadDir(filepath.Join(folder, "emails"))
	require.NoError(t, err)
	require.Len(t, files, 64)
	for _, file := range files {
		body, err := os.ReadFile(filepath.Join(folder, "emails", file.Name()))
		require.NoError(t, err)
		expected, err := os.ReadFile(filepath.Join(folder, "trimmed", file.Name()))
		require.NoError(t, err)
		got, want := page.Reply(string(body), secret), strings.TrimRight(string(expected), " \r\n")
		if _, known := keepsMore[file.Name()]; known {
			assert.True(t, strings.HasPrefix(got, want) && got != want, file.Name())
		} else {
			assert.Equal(t, want, got, file.Name())
		}
	}
}

func TestWordsThatLookLikeMarkersAreKept(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Your trip:\nFrom: Berlin\nTo: Paris\nDate: 3 May 2027",
		"Step one\n---\nStep two",
		"Your parcel is on its way.\nSent via DHL yesterday.",
		"In 2024 our lawyer wrote:\nthe terms stand.",
		"Free slots:\n2027-03-03 17:00 GMT+01:00 with sales",
		"Run this:\n```\n--\n> select 1\n```",
	} {
		assert.Equal(t, text, page.Reply(text, secret))
	}
}

func TestOurOwnMailNeverStaysInAReply(t *testing.T) {
	t.Parallel()
	const attribution = "On Mon, 4 Jan 2027 at 10:00, Inbox <inbox+" + secret + "@example.com> wrote:\n"
	const outlook = "________________\nFrom: Inbox <inbox@example.com>\nSent: Monday\nTo: " +
		"sales@example.com\nSubject: Two questions\n\n"
	answered := func(copied, firstLine, lastLine string) string {
		return strings.NewReplacer(firstLine+"\n", firstLine+"\nWe can.\n", lastLine+"\n", lastLine+"\nNo\n").Replace(copied)
	}
	const interleaved = "> Can you ship to Norway?\nWe can.\n> And is there a discount, yes or no?\nNo"
	for name, c := range map[string]struct{ text, want string }{
		"above the quote":        {"Yes.\n\n" + attribution + quote(page.Text()), "Yes."},
		"below the quote":        {attribution + quote(page.Text()) + "\nYes.\n", "Yes."},
		"around the quote":       {"Hello,\n\n" + attribution + quote(page.Text()) + "\nYes.\n", "Hello,\n\nYes."},
		"between quoted lines":   {attribution + answered(quote(page.Text()), "Norway?", "or no?"), interleaved},
		"above an unquoted copy": {"Yes.\n\n" + outlook + page.Text(), "Yes."},
		"inside an unquoted copy": {
			"See below.\n\n" + outlook + answered(page.Text(), "Norway?", "or no?"), "See below.\n\n" + interleaved,
		},
		"headers in another language": {
			"Jah.\n\nSaatja: Inbox\nSaadetud: 4.1\nAdressaat: sales@example.com\nTeema: Two\n\n" + page.Text(), "Jah.",
		},
		"a copy with no introduction": {"Yes.\n" + page.Text(), "Yes."},
		"only the details quoted":     {"> Routed to: sales@example.com\n> Message: msg_abcdefghijklmnop\nYes.", "Yes."},
		"the token pasted in capitals": {
			"Yes.\nReply-To: INBOX+" + strings.ToUpper(secret) + "@example.com\nBye.", "Yes.\nBye.",
		},
		"an unclosed code fence": {"Run:\n```\nls\n\n" + attribution + quote(page.Text()), "Run:\n```\nls"},
		"nothing but the quote":  {attribution + quote(page.Text()), ""},
		"nothing but the copy":   {outlook + page.Text(), ""},
	} {
		assert.Equal(t, c.want, page.Reply(c.text, secret), name)
		assert.Equal(t, c.want, page.Reply(strings.ReplaceAll(c.text, "\n", "\r\n"), secret), name+", with CRLF")
	}
}

func TestNoBodyCanCarryTheRoutingDetailsBack(t *testing.T) {
	t.Parallel()
	tricks := rapid.SampledFrom(append(strings.Split(page.Text(), "\n")[:7],
		"```", "--", "> quoted", "", "From: a", "Subject: b", "On 4 Jan 2027 10:00, A wrote:",
		"Switchboard routing details"))
	rapid.Check(t, func(t *rapid.T) {
		sent := page
		sent.Body = strings.Join(rapid.SliceOfN(tricks, 0, 8).Draw(t, "body"), "\n")
		copied := sent.Text()
		if rapid.Bool().Draw(t, "quoted") {
			copied = quote(copied)
		}
		reply := sent.Reply("Yes.\n\n"+copied+rapid.SampledFrom([]string{"", "Regards"}).Draw(t, "ending"), secret)
		require.True(t, strings.HasPrefix(reply, "Yes."), reply)
		require.NotContains(t, reply, "sales@example.com")
		require.NotContains(t, reply, "msg_")
	})
}
