package replies

import (
	"context"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// maxLeftOut is how many files that were left out are named.
const maxLeftOut = 10

// chooseFiles returns the files of a reply that may go to the sender, and says in words which may not.
func (rc *Receiver) chooseFiles(attached []mail.File, messageID string) (files []api.InboxFile, leftOut string) {
	var reasons []string
	for _, file := range attached {
		var reason string
		switch {
		case file.Damaged:
			reason = "it arrived damaged. Send it again."
		case file.ContentType == "application/ms-tnef", strings.EqualFold(file.Name, "winmail.dat"):
			reason = "it is Outlook's own packing of the whole mail and its files. Send them again in the format HTML."
		case rc.Tokens.IsIn(file.Data, messageID):
			reason = "it holds a copy of the inbox's own mail, with its secret reply address."
		default:
			files = append(files,
				api.InboxFile{Name: letters.Redact(file.Name), ContentType: file.ContentType, Data: file.Data})
			continue
		}
		if len(reasons) < maxLeftOut {
			reasons = append(reasons, fmt.Sprintf("The file %.100q was left out: %s", letters.Redact(file.Name), reason))
		}
	}
	return files, strings.Join(reasons, "\n")
}

// storeFiles stores those of a reply that is accepted, or that staff may yet accept.
func (rc *Receiver) storeFiles(ctx context.Context, r received, refused *refusal) (*attachments.Upload, error) {
	fits := attachments.CheckLimits(r.files) == nil && !r.Incomplete
	if refused != nil && (refused.tell == nobody || !fits) {
		return nil, nil
	}
	return rc.Attachments.FromStaff(ctx, r.files)
}

// readFiles fills in the files that are kept of a stored reply.
func readFiles(tx *models.Tx, reply *models.InboxReply) error {
	one := []models.InboxReply{*reply}
	err := messages.ReadReplyFiles(tx.DB, one)
	reply.Files = one[0].Files
	return err
}
