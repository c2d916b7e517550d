package letters

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"encoding/base32"
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/secret"
)

// A reply token proves that a mail's author has seen our mail about a message. It is the random part of the message's
// id, which the sender knows, and an 80-bit signature of that id, which the sender does not. It stands in the Reply-To
// address and in the Message-ID.
const signatureLength = 16

var (
	// tokenInAddress finds a token in a recipient's address or a mail's id, in lower case.
	tokenInAddress = regexp.MustCompile(`(?:^|\+)([a-z2-7]{40})[.@]`)
	// tokenInText finds one in any text, including an address that has been escaped for a link.
	tokenInText = regexp.MustCompile(`(?i)[a-z2-7]{40}(@|%40|\.dlv_)`)
)

// Redact takes every reply token out of a text that is going to be stored, logged or shown.
func Redact(text string) string { return tokenInText.ReplaceAllString(text, "[token]$1") }

// Tokens makes and checks reply tokens.
type Tokens struct {
	Key *secret.Key
	// Prefix begins the ids of what the mail is about. It is that of the inbox's messages when it is empty.
	Prefix string
}

func (t Tokens) prefix() string { return cmp.Or(t.Prefix, "msg_") }

func (t Tokens) signature(messageID string) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(t.Key.Derive("reply " + messageID))[:signatureLength])
}

// Of returns the token for an id.
func (t Tokens) Of(messageID string) string {
	return strings.TrimPrefix(messageID, t.prefix()) + t.signature(messageID)
}

// ReplyTo tags an address with the token for an id. It leaves out a token that would make the address too long to be
// valid. Then only the mail's id carries it.
func (t Tokens) ReplyTo(address, id string) string {
	const maxLocalPart = 64
	tagged := mail.Tagged(address, t.Of(id))
	if strings.LastIndexByte(tagged, '@') > maxLocalPart {
		return address
	}
	return tagged
}

// Match is a valid token that was found in a mail.
type Match struct {
	MessageID string
	// InRecipient says that the token was in a recipient's address, and not only in a reference to an earlier mail.
	InRecipient bool
	// InParent says that it was in the id of the very mail that this one answers.
	InParent bool
}

// Find looks for a valid token among a mail's recipients, and then among its references.
func (t Tokens) Find(incoming mail.Incoming) (Match, bool) {
	for _, recipient := range incoming.Recipients {
		if id, valid := t.verify(recipient); valid {
			return Match{MessageID: id, InRecipient: true}, true
		}
	}
	for i, reference := range incoming.References {
		if id, valid := t.verify(reference); valid {
			return Match{MessageID: id, InParent: i == 0}, true
		}
	}
	return Match{}, false
}

func (t Tokens) verify(address string) (messageID string, valid bool) {
	found := tokenInAddress.FindStringSubmatch(strings.ToLower(address))
	if found == nil {
		return "", false
	}
	messageID = t.prefix() + found[1][:inbox.IDLength]
	return messageID, hmac.Equal([]byte(found[1][inbox.IDLength:]), []byte(t.signature(messageID)))
}

// IsIn reports whether a file holds a token, as a copy of the inbox's mail does: that of a message in any form, or that of
// any other in a mail's id. A regular expression would take seconds for a large file.
func (t Tokens) IsIn(content []byte, messageID string) bool {
	const length = inbox.IDLength + signatureLength
	for before := range bytes.SplitSeq(content, []byte(".dlv_")) {
		if _, valid := t.verify(string(before[max(0, len(before)-length):]) + "."); valid {
			return true
		}
	}
	return bytes.Contains(content, []byte(t.signature(messageID)))
}
