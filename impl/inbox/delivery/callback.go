package delivery

import (
	"context"
	"encoding/json"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// QueueCallback posts a response to its message's callback URL, if it has one.
func (d *Deliverer) QueueCallback(tx *models.Tx, m models.InboxMessage, responseID string) error {
	if m.CallbackURL == "" {
		return nil
	}
	return d.queue(tx, &models.InboxDelivery{
		MessageID: m.ID, ResponseID: responseID, Kind: models.DeliveryCallback, Target: m.CallbackURL,
	}, 0)
}

func (d *Deliverer) callback(
	ctx context.Context, row models.InboxDelivery, m models.InboxMessage,
) (webhook.Request, error) {
	request, err := d.toSender(ctx, row, m)
	if err != nil {
		return request, err
	}
	request.ID = row.ResponseID
	request.Body, err = d.callbackBody(ctx, m, row.ResponseID)
	return request, err
}

func (d *Deliverer) callbackBody(ctx context.Context, m models.InboxMessage, responseID string) ([]byte, error) {
	db := d.opts.DB.Read(ctx)
	response, err := inbox.ByID[models.InboxResponse](db, "response", responseID)
	if err != nil {
		return nil, err
	}
	byMail, err := CameByMail(db, response)
	if err != nil {
		return nil, err
	}
	if byMail { // whoever replied by mail never chose to give the sender their address
		response.RespondedBy = "email"
	}
	withFiles := []models.InboxResponse{response}
	if err := messages.ReadFiles(db, &m, withFiles); err != nil {
		return nil, err
	}
	return json.Marshal(api.InboxCallback{
		MessageID:      response.MessageID,
		ResponseID:     response.ID,
		Body:           inbox.OrNull(response.Body),
		StructuredData: inbox.RawJSON(response.StructuredData),
		RespondedBy:    response.RespondedBy,
		RespondedAt:    response.CreatedAt,
		Attachments:    attachments.Views(withFiles[0].Attachments, d.opts.Links.ForSenders()),
	})
}

// CameByMail reports whether a response was made of a mailed reply.
func CameByMail(db *gorm.DB, response models.InboxResponse) (bool, error) {
	var mails int64
	err := db.Model(&models.InboxReply{}).Where("message_id = ? AND response_id = ?", response.MessageID, response.ID).
		Count(&mails).Error
	return mails > 0, err
}
