package audit

import (
	"context"
	"encoding/json"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/auditapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/sse"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// StreamEvents sends the caller's events until it leaves. Whatever goes wrong later just ends the stream:
// the client reconnects with its cursor, and either goes on or is told why it cannot.
func (h Handlers) StreamEvents(
	ctx context.Context, request auditapi.StreamEventsRequestObject,
) (auditapi.StreamEventsResponseObject, error) {
	reader, err := h.Journal.Follow(ctx, request.Params.LastEventID)
	if err != nil {
		return nil, err
	}
	caller, quiet := access.Caller(ctx), time.NewTicker(h.KeepAlive)
	stream := &sse.Stream{
		Done: func() {
			quiet.Stop()
			reader.Close()
		},
		Fill: func(out *sse.Stream) bool {
			events, changed, err := reader.Next(ctx)
			if err != nil || ctx.Err() != nil || h.Stopping.Err() != nil {
				return false
			}
			if len(events) > 0 {
				return send(out, caller, events) == nil
			}
			select {
			case <-quiet.C:
				out.Comment()
			case <-changed:
			case <-ctx.Done():
			case <-h.Stopping.Done():
			}
			return true
		},
	}
	stream.Comment() // the headers go out with the first bytes
	return auditapi.StreamEvents200TextEventStreamResponse{
		Body: stream, Headers: auditapi.StreamEvents200ResponseHeaders{
			CacheControl: sse.CacheControl, XAccelBuffering: sse.AccelBuffering,
		},
	}, nil
}

func send(out *sse.Stream, caller access.Principal, events []models.Event) error {
	for _, row := range events {
		if !caller.Sees(row.Principal) {
			continue
		}
		event := api.Event{
			ID: row.ID, PrincipalID: row.Principal, JobID: gateway.OrNull(row.JobID), Type: row.Type,
			CreatedAt: row.CreatedAt,
		}
		if err := json.Unmarshal(row.Data, &event.Data); err != nil {
			return err
		}
		out.ID(row.ID)
		out.JSON(event)
	}
	return nil
}
