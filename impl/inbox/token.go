package inbox

import (
	"crypto/hmac"
	"encoding/base32"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/mail"
)

// A reply token is the message's id, which the sender knows, and an 80-bit seal on it, which the sender does not.
// It stands in the Reply-To address and in the Message-ID.
const sealLength = 16

var tokenPattern = regexp.MustCompile(`(?:^|\+)([a-z2-7]{40})[.@]`)

func (in *Inbox) seal(messageID string) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(in.Key.Derive("reply " + messageID))[:sealLength])
}

func (in *Inbox) replyToken(messageID string) string {
	return strings.TrimPrefix(messageID, "msg_") + in.seal(messageID)
}

// replyTo leaves out a token that would make the address too long to be valid. References then carry it alone.
func (in *Inbox) replyTo(messageID string) string {
	const maxLocalPart = 64
	if tagged := mail.Tagged(in.Post.ReplyAddress,
		in.replyToken(messageID)); strings.LastIndexByte(tagged, '@') <= maxLocalPart {
		return tagged
	}
	return in.Post.ReplyAddress
}

// mailID is the same on every try, and differs when a reroute sends the message again.
func (in *Inbox) mailID(messageID, deliveryID string) string {
	return in.replyToken(messageID) + "." + deliveryID + "@" + mail.Domain(in.Post.From.Address)
}

// match is a good token that was found in a mail.
type match struct {
	messageID string
	addressed bool // it was in a recipient's address, not only in a reference
	nearest   bool // it was in the id of the very mail that this one answers
}

func (in *Inbox) findToken(incoming mail.Incoming) (match, bool) {
	for i, place := range slices.Concat(incoming.Recipients, incoming.References) {
		if found := tokenPattern.FindStringSubmatch(strings.ToLower(place)); found != nil {
			if id := "msg_" + found[1][:idLength]; hmac.Equal([]byte(found[1][idLength:]), []byte(in.seal(id))) {
				return match{
					messageID: id, addressed: i < len(incoming.Recipients), nearest: i == len(incoming.Recipients),
				}, true
			}
		}
	}
	return match{}, false
}
