package inbox

import (
	"context"
	"io"

	"github.com/switchboard/switchboard/gen/inboxapi"
)

// ReceiveHook takes another service's signed delivery.
func (h Handlers) ReceiveHook(
	ctx context.Context, request inboxapi.ReceiveHookRequestObject,
) (inboxapi.ReceiveHookResponseObject, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	receipt, err := h.Hooks.Receive(ctx, request.Name, request.Params, body)
	return inboxapi.ReceiveHook200JSONResponse(receipt), err
}
