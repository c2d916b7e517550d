package chat

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ListModels lists the caller's profiles under each of their names, and then their CLIs' own models.
func (h Handlers) ListModels(
	ctx context.Context, _ chatapi.ListModelsRequestObject,
) (chatapi.ListModelsResponseObject, error) {
	caller := access.Caller(ctx)
	named, natives := []api.Model{}, []api.Model{}
	for _, p := range h.Profiles.For(caller) {
		model, err := h.describe(ctx, p)
		if err != nil {
			return nil, err
		}
		for _, name := range append([]string{p.Model()}, p.Config.Aliases...) {
			model.ID = name
			named = append(named, model)
		}
		if p.LetsChoose(caller) {
			for _, native := range p.Natives(ctx).Names {
				natives = append(natives, asNative(model, p.ModelOf(native), native))
			}
		}
	}
	return chatapi.ListModels200JSONResponse{Object: api.ModelsObjectList, Data: append(named, natives...)}, nil
}

// GetModel finds a model by a name with no slash.
func (h Handlers) GetModel(
	ctx context.Context, request chatapi.GetModelRequestObject,
) (chatapi.GetModelResponseObject, error) {
	model, err := h.find(ctx, request.Model)
	return chatapi.GetModel200JSONResponse{OneModelJSONResponse: model}, err
}

// GetProfileModel finds bridge/<profile>.
func (h Handlers) GetProfileModel(
	ctx context.Context, request chatapi.GetProfileModelRequestObject,
) (chatapi.GetProfileModelResponseObject, error) {
	model, err := h.find(ctx, profile.ModelPrefix+request.Profile)
	return chatapi.GetProfileModel200JSONResponse{OneModelJSONResponse: model}, err
}

// GetNativeModel finds bridge/<profile>/<model>.
func (h Handlers) GetNativeModel(
	ctx context.Context, request chatapi.GetNativeModelRequestObject,
) (chatapi.GetNativeModelResponseObject, error) {
	model, err := h.find(ctx, profile.ModelPrefix+request.Profile+"/"+request.Model)
	return chatapi.GetNativeModel200JSONResponse{OneModelJSONResponse: model}, err
}

func (h Handlers) find(ctx context.Context, name string) (chatapi.OneModelJSONResponse, error) {
	caller := access.Caller(ctx)
	p, native, err := h.Profiles.Choose(ctx, caller, name)
	if err != nil {
		return chatapi.OneModelJSONResponse{}, err
	}
	if !caller.MayUse(p.Name) {
		return chatapi.OneModelJSONResponse{}, problem.NotFound("model")
	}
	model, err := h.describe(ctx, p)
	model.ID = name
	if native != "" {
		model = asNative(model, name, native)
	}
	// The list leaves this out, since the reference API allows it no further field.
	model.ContextWindow = p.Natives(ctx).ContextWindows[native]
	return chatapi.OneModelJSONResponse(model), err
}

func (h Handlers) describe(ctx context.Context, p *profile.Profile) (api.Model, error) {
	standing, err := h.Prober.Latest(ctx, p)
	return api.Model{
		Object: api.ModelObjectModel, Created: h.Started.Unix(), OwnedBy: "switchboard",
		Worker: api.Worker(p.Config.Worker), NativeModel: gateway.OrNull(p.Config.Model),
		ImageInput: view.ImageInput(standing),
	}, err
}

// asNative describes one of a worker's own models. It is not marked as verified for pictures, since the profile's
// probe ran on another model.
func asNative(model api.Model, id, native string) api.Model {
	model.ID, model.NativeModel = id, &native
	model.ImageInput = view.ImageInput(models.ImageProbe{Revision: model.ImageInput.ConfigRevision})
	return model
}
