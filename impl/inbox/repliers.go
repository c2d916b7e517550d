package inbox

import (
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// publicProvider matches domains where anyone can have an address, so that sharing one proves nothing.
var publicProvider = regexp.MustCompile(`^((outlook|hotmail|live|yahoo|gmx|yandex|aol)\.(com?\.)?[a-z]{2,3}|` +
	`(gmail|googlemail|googlegroups|msn|ymail|rocketmail|icloud|me|mac|protonmail|fastmail|zoho|zohomail|hey|duck|tuta|tutanota|mail|email|` +
	`qq|foxmail|163|126|sina|naver|rediffmail|btinternet)\.com|(proton|pm)\.me|protonmail\.ch|tuta\.io|fastmail\.fm|mailbox\.org|groups\.io|` +
	`(web|t-online|posteo|freenet)\.de|(mail|bk|list|inbox|ya|rambler)\.ru|(orange|free|wanadoo|sfr)\.fr|(libero|virgilio)\.it|(wp|o2|onet|interia)\.pl|` +
	`seznam\.cz|(uol|bol)\.com\.br|(laposte|daum|hanmail|ukr|comcast|verizon|att|sbcglobal)\.net)$`)

// mayReply reports whether author may answer mail that went to routedTo.
func mayReply(author, routedTo string, repliers []string) bool {
	if len(repliers) == 0 && routedTo != "" && !publicProvider.MatchString(mail.Domain(routedTo)) {
		repliers = []string{"@" + mail.Domain(routedTo)}
	}
	return author != "" &&
		(strings.EqualFold(author, routedTo) || slices.Contains(repliers, author) ||
			slices.Contains(repliers, "@"+mail.Domain(author)))
}

// bareAddress takes "Sales <sales@example.com>" too.
func bareAddress(field, text string) (string, error) {
	parsed, err := netmail.ParseAddress(text)
	if err != nil {
		return "", problem.Invalid("%s: %q is not one mail address, such as sales@example.com.", field, text)
	}
	return parsed.Address, nil
}

func tidyRepliers(field string, entries []string) ([]string, error) {
	var tidy []string
	for _, entry := range entries {
		entry = strings.ToLower(strings.TrimSpace(entry))
		if _, err := netmail.ParseAddress("anyone" + entry); err == nil && strings.HasPrefix(entry, "@") {
			tidy = append(tidy, entry)
		} else if parsed, err := netmail.ParseAddress(entry); err == nil {
			tidy = append(tidy, parsed.Address)
		} else {
			return nil, problem.Invalid("%s: %q is neither a mail address nor a domain such as @example.com.", field, entry)
		}
	}
	return tidy, nil
}
