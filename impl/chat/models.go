package chat

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/access"
	"github.com/switchboard/switchboard/impl/gateway"
	"github.com/switchboard/switchboard/impl/view"
)

// ListModels lists the caller's profiles under each of their names.
func (h Handlers) ListModels(ctx context.Context, _ chatapi.ListModelsRequestObject) (chatapi.ListModelsResponseObject, error) {
	list := chatapi.ListModels200JSONResponse{Object: api.ModelsObjectList, Data: []api.Model{}}
	for _, p := range h.Profiles.For(access.Caller(ctx)) {
		standing, err := h.Prober.Standing(ctx, p)
		if err != nil {
			return nil, err
		}
		for _, name := range append([]string{p.Model()}, p.Config.Aliases...) {
			list.Data = append(list.Data, api.Model{
				ID: name, Object: api.ModelObjectModel, Created: h.Started.Unix(), OwnedBy: "switchboard",
				Worker: api.Worker(p.Config.Worker), NativeModel: gateway.OrNull(p.Config.Model), ImageInput: view.ImageInput(standing),
			})
		}
	}
	return list, nil
}
