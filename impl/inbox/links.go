package inbox

import "github.com/switchboard/switchboard/models"

// Links writes the URLs in mail and webhooks, which have no request to take an address from.
type Links struct {
	// ForSenders and ForStaff return the addresses at which each reach the server, with no slash at the end.
	ForSenders, ForStaff func() string
}

// Console returns the URL of a message's page.
func (l Links) Console(messageID string) string {
	return l.ForStaff() + "/console/messages/" + messageID
}

// AttachmentURL is where a file is downloaded from the server at baseURL.
func AttachmentURL(baseURL string, file models.InboxAttachment) string {
	return baseURL + "/.agent/inbox/" + file.MessageID + "/attachments/" + file.ID
}
