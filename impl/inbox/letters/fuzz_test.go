package letters

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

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
