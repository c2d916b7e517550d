package catalog

import (
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// publicProvider matches domains where anyone can have an address, so that sharing one proves nothing.
var publicProvider = regexp.MustCompile(`^(` + strings.Join([]string{
	`(outlook|hotmail|live|yahoo|gmx|yandex|aol)\.(com?\.)?[a-z]{2,3}`,
	`(gmail|googlemail|googlegroups|msn|ymail|rocketmail|icloud|me|mac|protonmail|fastmail|zoho|zohomail)\.com`,
	`(hey|duck|tuta|tutanota|mail|email|qq|foxmail|163|126|sina|naver|rediffmail|btinternet)\.com`,
	`(proton|pm)\.me|protonmail\.ch|tuta\.io|fastmail\.fm|mailbox\.org|groups\.io|seznam\.cz`,
	`(web|t-online|posteo|freenet)\.de`,
	`(mail|bk|list|inbox|ya|rambler)\.ru`,
	`(orange|free|wanadoo|sfr)\.fr`,
	`(libero|virgilio)\.it`,
	`(wp|o2|onet|interia)\.pl`,
	`(uol|bol)\.com\.br`,
	`(laposte|daum|hanmail|ukr|comcast|verizon|att|sbcglobal)\.net`,
}, "|") + `)$`)

// MayReply reports whether author may answer a message of this action that was mailed to routedTo.
func (a *Action) MayReply(author, routedTo string) bool {
	switch domain := mail.Domain(author); {
	case author == "":
		return false
	case strings.EqualFold(author, routedTo), strings.EqualFold(author, a.EscalateTo):
		return true
	case len(a.Repliers) > 0:
		return slices.Contains(a.Repliers, author) || slices.Contains(a.Repliers, "@"+domain)
	default:
		return routedTo != "" && domain == mail.Domain(routedTo) && !publicProvider.MatchString(domain)
	}
}

// bareAddress returns the address alone. It takes "Sales <sales@example.com>" too.
func bareAddress(field, text string) (string, error) {
	parsed, err := netmail.ParseAddress(text)
	if err != nil {
		return "", problem.Invalid("%s: %q is not one mail address, such as sales@example.com.", field, text)
	}
	return parsed.Address, nil
}

// normalizeRepliers returns each entry in lower case, as a bare address or as "@" and a domain.
func normalizeRepliers(field string, entries []string) ([]string, error) {
	var normalized []string
	for _, entry := range entries {
		entry = strings.ToLower(strings.TrimSpace(entry))
		if isDomainEntry(entry) {
			normalized = append(normalized, entry)
			continue
		}
		parsed, err := netmail.ParseAddress(entry)
		if err != nil {
			return nil, problem.Invalid("%s: %q is neither a mail address nor a domain such as @example.com.", field, entry)
		}
		normalized = append(normalized, parsed.Address)
	}
	return normalized, nil
}

func isDomainEntry(entry string) bool {
	_, err := netmail.ParseAddress("anyone" + entry)
	return err == nil && strings.HasPrefix(entry, "@")
}
