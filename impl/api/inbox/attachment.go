package inbox

import (
	"context"
	"mime"

	"github.com/switchboard/switchboard/gen/inboxapi"
)

// GetAttachment serves a stranger's file from the console's own origin. So it is always a download, never has its own
// type, and is sandboxed in case a browser shows it all the same.
func (h Handlers) GetAttachment(
	ctx context.Context, request inboxapi.GetAttachmentRequestObject,
) (inboxapi.GetAttachmentResponseObject, error) {
	file, err := h.Attachments.Find(ctx, request.ID, request.Attachment)
	if err != nil {
		return nil, err
	}
	return inboxapi.GetAttachment200ApplicationOctetStreamResponse{
		Body: h.Attachments.Open(ctx, file), ContentLength: file.Size,
		Headers: inboxapi.GetAttachment200ResponseHeaders{
			ContentDisposition:    mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}),
			ContentSecurityPolicy: "default-src 'none'; sandbox",
			CacheControl:          new("no-store"),
		},
	}, nil
}
