package inboxadmin

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/sse"
)

// StreamInboxEvents sends events until the caller leaves. After a failure it reconnects with its cursor.
func (h Handlers) StreamInboxEvents(
	ctx context.Context, request inboxadminapi.StreamInboxEventsRequestObject,
) (inboxadminapi.StreamInboxEventsResponseObject, error) {
	cursor, err := h.Events.Start(ctx, request.Params.LastEventID, gateway.Or(request.Params.OnlyNew, false))
	if err != nil {
		return nil, err
	}
	quiet := time.NewTicker(h.KeepAlive)
	stream := &sse.Stream{Done: quiet.Stop, Fill: func(out *sse.Stream) bool {
		found, more, err := h.Events.After(ctx, cursor)
		if err != nil || h.Stopping.Err() != nil {
			return false
		}
		for _, event := range found {
			cursor = event.Seq
			out.ID(event.Seq)
			out.JSON(api.InboxEvent{
				ID: event.Seq, Type: api.InboxEventType(event.Type), MessageID: event.MessageID, By: event.Actor,
				Detail: event.Detail, CreatedAt: event.CreatedAt,
			})
		}
		if len(found) == 0 {
			select {
			case <-more:
			case <-quiet.C:
				out.Comment()
			case <-h.Stopping.Done():
			case <-ctx.Done():
			}
		}
		return ctx.Err() == nil
	}}
	stream.Comment() // the headers go out with the first bytes
	return inboxadminapi.StreamInboxEvents200TextEventStreamResponse{
		Body: stream,
		Headers: inboxadminapi.StreamInboxEvents200ResponseHeaders{
			CacheControl: sse.CacheControl, XAccelBuffering: sse.AccelBuffering,
		},
	}, nil
}
