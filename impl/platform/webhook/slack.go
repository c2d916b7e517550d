package webhook

import (
	"encoding/json"
	"net/url"
	"strings"
)

// IsSlack reports whether a URL is one of Slack's incoming webhooks.
func IsSlack(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := strings.ToLower(parsed.Hostname())
	return (host == "hooks.slack.com" || host == "hooks.slack-gov.com") && strings.HasPrefix(parsed.Path, "/services/")
}

// slackEscapes covers the three characters with which Slack writes links, and mentions such as <!channel>.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// EscapeForSlack keeps a text from being read as a mention or a disguised link.
func EscapeForSlack(text string) string { return slackEscapes.Replace(text) }

// SlackBody is the post that has Slack show a text as it is, and fetch no preview of a link in it.
func SlackBody(text string) ([]byte, error) {
	return json.Marshal(struct {
		Text        string `json:"text"`
		Markup      bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: EscapeForSlack(text)})
}
