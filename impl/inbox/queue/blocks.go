package queue

import (
	"context"
	"database/sql"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// closeBatch is how many of a blocked sender's messages one write closes.
const closeBatch = 50

// Block refuses a sender's messages from now on, and closes its open ones. It leaves the sender's token alone, which only
// the owner may revoke, so that staff can undo what they did.
func (q *Queue) Block(ctx context.Context, sender string) (block models.InboxBlock, err error) {
	if sender == access.OwnerID {
		return block, problem.Invalid("The owner cannot be blocked.")
	}
	by := access.Caller(ctx).ID
	err = q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		if err := tx.Limit(1).Find(&block, "sender = ?", sender).Error; err != nil || block.Seq != 0 {
			return err
		}
		if err := checkIsSender(tx, sender); err != nil {
			return err
		}
		var registered models.InboxSender
		if err := tx.Limit(1).Find(&registered, "id = ?", sender).Error; err != nil {
			return err
		}
		block = models.InboxBlock{Sender: sender, Address: registered.Address, BlockedBy: by}
		if err := tx.Create(&block).Error; err != nil {
			return err
		}
		return events.Add(tx, api.InboxEventTypeSenderBlocked, "", by, sender)
	})
	if err != nil {
		return block, err
	}
	return block, q.closeAllOf(context.WithoutCancel(ctx), sender, by)
}

func checkIsSender(tx *models.Tx, sender string) error {
	var known bool
	err := tx.Raw(`SELECT EXISTS (SELECT 1 FROM inbox_messages WHERE principal = @sender)
		OR EXISTS (SELECT 1 FROM tokens WHERE principal = @sender AND scopes LIKE @scope)
		OR EXISTS (SELECT 1 FROM inbox_hooks WHERE @hook || name = @sender)`,
		sql.Named("sender", sender), sql.Named("scope", scopePattern(access.ScopeInboxSend)), sql.Named("hook", inbox.HookPrefix),
	).Scan(&known).Error
	if err == nil && !known {
		return problem.NotFound("sender")
	}
	return err
}

func (q *Queue) closeAllOf(ctx context.Context, sender, by string) (err error) {
	for more := true; more && err == nil; {
		err = q.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
			var open []models.InboxMessage
			open, more, err = models.Page[models.InboxMessage](
				messages.WithoutContent(tx.DB).Where("open AND principal = ?", sender), closeBatch)
			for i := 0; i < len(open) && err == nil; i++ {
				err = q.close(tx, open[i], by, "The sender has been blocked.")
			}
			return err
		})
	}
	return err
}

// Unblock returns a 404 for a sender that is not blocked.
func (q *Queue) Unblock(ctx context.Context, sender string) error {
	return q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		lifted := tx.Delete(&models.InboxBlock{}, "sender = ?", sender)
		if lifted.Error != nil {
			return lifted.Error
		}
		if lifted.RowsAffected == 0 {
			return problem.NotFound("block")
		}
		return events.Add(tx, api.InboxEventTypeSenderUnblocked, "", access.Caller(ctx).ID, sender)
	})
}

// Blocks lists the newest first.
func (q *Queue) Blocks(ctx context.Context, paging inbox.Paging) (inbox.Page[models.InboxBlock], error) {
	return inbox.ReadPage(q.opts.DB.Read(ctx), "seq", paging, func(block models.InboxBlock) int64 { return block.Seq })
}
