package webhook

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	mask = "xxxxx"
	// secretLength is the length from which a query's value is taken for a secret, whatever its name.
	secretLength = 20
)

var secretName = regexp.MustCompile(`(?i)token|key|secret|sig|pass|pwd|auth|code|credential|jwt|session`)

// MaskURL returns a URL as it may be shown: without its password, or the values in its query that look like secrets.
func MaskURL(raw string) string {
	parsed, err := url.Parse(raw)
	if err != nil {
		return mask
	}
	if IsSlack(raw) { // its path is its secret
		return parsed.Scheme + "://" + parsed.Host + "/services/" + mask
	}
	if parsed.User == nil && parsed.RawQuery == "" {
		return raw
	}
	if password, _ := parsed.User.Password(); password != "" {
		parsed.User = url.UserPassword(parsed.User.Username(), mask)
	} else if parsed.User != nil { // a name with no password is a token
		parsed.User = url.User(mask)
	}
	pairs := strings.Split(parsed.RawQuery, "&")
	for i, pair := range pairs {
		name, value, hasValue := strings.Cut(pair, "=")
		switch {
		case hasValue && (secretName.MatchString(name) || len(value) >= secretLength):
			pairs[i] = name + "=" + mask
		case !hasValue && len(name) >= secretLength:
			pairs[i] = mask
		}
	}
	parsed.RawQuery = strings.Join(pairs, "&")
	return parsed.String()
}
