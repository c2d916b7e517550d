package messages

import (
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
)

// filesOf returns all the attachments of some messages, with those of their responses and replies.
func filesOf(db *gorm.DB, messageIDs ...string) (files []models.InboxAttachment, err error) {
	err = db.Order("seq").Find(&files, "message_id IN ?", messageIDs).Error
	return files, err
}

func filesWhere(
	files []models.InboxAttachment, belongs func(models.InboxAttachment) bool,
) (chosen []models.InboxAttachment) {
	for _, file := range files {
		if belongs(file) {
			chosen = append(chosen, file)
		}
	}
	return chosen
}

func ofMessage(files []models.InboxAttachment, id string) []models.InboxAttachment {
	return filesWhere(files, func(file models.InboxAttachment) bool { return file.MessageID == id && file.IsOwn() })
}

func ofResponse(files []models.InboxAttachment, id string) []models.InboxAttachment {
	return filesWhere(files, func(file models.InboxAttachment) bool { return file.ResponseID == id })
}

// ReadFiles fills in the attachments of a stored message, and of any of its responses.
func ReadFiles(db *gorm.DB, m *models.InboxMessage, responses []models.InboxResponse) error {
	if m.AttachmentCount == 0 && len(responses) == 0 {
		return nil
	}
	files, err := filesOf(db, m.ID)
	m.Attachments = ofMessage(files, m.ID)
	for i := range responses {
		responses[i].Attachments = ofResponse(files, responses[i].ID)
	}
	return err
}

// ReadReplyFiles fills in the files that are kept of mailed replies.
func ReadReplyFiles(db *gorm.DB, replies []models.InboxReply) error {
	var messageIDs []string
	for _, reply := range replies {
		if reply.Attachments > 0 && reply.MessageID != nil {
			messageIDs = append(messageIDs, *reply.MessageID)
		}
	}
	if len(messageIDs) == 0 {
		return nil
	}
	files, err := filesOf(db, messageIDs...)
	for i, reply := range replies {
		replies[i].Files = filesWhere(files, func(file models.InboxAttachment) bool { return file.ReplyID == reply.ID })
	}
	return err
}

// ReadResponses returns a message's responses, oldest first. It fills in their attachments and the message's.
func ReadResponses(db *gorm.DB, m *models.InboxMessage) (responses []models.InboxResponse, err error) {
	if m.Status == models.MessageResponded {
		if err := db.Order("seq").Find(&responses, "message_id = ?", m.ID).Error; err != nil {
			return nil, err
		}
	}
	return responses, ReadFiles(db, m, responses)
}
