package drafts

import (
	"context"
	"database/sql"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Outcomes counts what became of one action's drafts.
type Outcomes struct {
	Action string
	// Unedited and Edited were approved by a person, and Automatic by the action itself.
	Unedited, Edited, Automatic int64
	// Unused were written, and then rejected or withdrawn.
	Unused int64
}

// Outcomes covers the drafts that were begun in so many days, up to and including today.
func (d *Drafter) Outcomes(ctx context.Context, days int) (rows []Outcomes, err error) {
	since := models.Now().Truncate(24*time.Hour).AddDate(0, 0, 1-days)
	err = d.opts.DB.Read(ctx).Raw(`SELECT action,
			count(*) FILTER (WHERE status = @approved AND NOT edited) AS unedited,
			count(*) FILTER (WHERE status = @approved AND edited) AS edited,
			count(*) FILTER (WHERE status = @approved AND decided_by = @inbox) AS automatic,
			count(*) FILTER (WHERE status = @rejected AND (body <> '' OR structured_data <> '')) AS unused
		FROM inbox_drafts WHERE created_at >= @since AND status IN (@approved, @rejected) GROUP BY action ORDER BY action`,
		sql.Named("approved", models.DraftApproved), sql.Named("rejected", models.DraftRejected),
		sql.Named("inbox", access.InboxID), sql.Named("since", since),
	).Scan(&rows).Error
	return rows, err
}

// isEdited disregards what a form or an editor changes by itself: white space, and the order of an object's fields.
func isEdited(draft models.InboxDraft, sent responses.Content) bool {
	decode := func(text string) (value any) {
		_ = json.Unmarshal([]byte(text), &value) // no data is nil
		return value
	}
	return !slices.Equal(strings.Fields(draft.Body), strings.Fields(sent.Body)) ||
		!reflect.DeepEqual(decode(draft.StructuredData), decode(sent.StructuredData))
}
