package mail

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
)

// ErrRefused marks a mail that the server will never take, because of its recipient or its content.
var ErrRefused = errors.New("the mail server refused the mail")

// MayBeAboutFiles reports whether a mail that failed with err might be taken without its attachments. The code 552 is
// how servers refuse a mail's size, and how Gmail refuses a type of file.
func MayBeAboutFiles(err error) bool {
	reply, answered := errors.AsType[*textproto.Error](err)
	return answered &&
		(reply.Code == 552 || errors.Is(err, ErrRefused) || reply.Code >= 500 && fileWords.MatchString(reply.Msg))
}

// step is the part of a mail that the server was answering.
type step string

const (
	stepSender    step = "the sender's address"
	stepRecipient step = "the recipient's address"
	stepContent   step = "the mail's content"
)

// The codes are the enhanced status codes of RFC 3463, with which a reply's text starts.
var (
	anyCode = regexp.MustCompile(`^#?5\.\d+\.\d+`)
	// badRecipientCode is for an address that is wrong, unknown or disabled. 5.1.7 and 5.1.8 are about the sender's.
	badRecipientCode = regexp.MustCompile(`^#?5\.(1\.(0|1|2|3|4|6|10)|2\.1)\b`)
	// badContentCode is for a mail that is too large or malformed.
	badContentCode = regexp.MustCompile(`^#?5\.(2\.3|3\.4|6\.\d+)\b`)

	badRecipientWords = regexp.MustCompile(`(?i)recipient address rejected: (access denied|user unknown)|no such user`)
	badContentWords   = regexp.MustCompile(`(?i)\bspam|virus|malware|content|too (large|big)|message size`)
	fileWords         = regexp.MustCompile(`(?i)attachment|file type|\bsize\b|banned`)
	accountWords      = regexp.MustCompile(
		`(?i)limit|quota|exceed|\brate\b|too many|throttl|try again|later|temporar|suspend|paused|relay|authenticat`)
)

// explainReply says which step failed, and marks the failures that need more than another try.
func explainReply(at step, err error) error {
	reply, answered := errors.AsType[*textproto.Error](err)
	switch {
	case answered && reply.Code == 530: // the server wants a login
		return fmt.Errorf("%w: %w", ErrLogin, err)
	case answered && isPermanent(at, reply):
		return fmt.Errorf("%w at %s: %w", ErrRefused, at, err)
	default:
		return fmt.Errorf("send %s: %w", at, err)
	}
}

// isPermanent reports whether a reply is about this one mail. A reply of 500 or more is not enough, because providers
// also use those for trouble with the account that passes, such as Gmail's "550 5.4.5 Daily user sending limit exceeded".
// In doubt it is false: more tries cost little, and giving up loses the mail.
func isPermanent(at step, reply *textproto.Error) bool {
	switch text := reply.Msg; {
	case reply.Code < 500 || at == stepSender:
		return false
	case badContentCode.MatchString(text):
		return true
	case accountWords.MatchString(text) && !badRecipientWords.MatchString(text):
		return false
	case at == stepRecipient:
		return badRecipientCode.MatchString(text) || badRecipientWords.MatchString(text) || !anyCode.MatchString(text)
	default:
		return badRecipientCode.MatchString(text) || badContentWords.MatchString(text)
	}
}
