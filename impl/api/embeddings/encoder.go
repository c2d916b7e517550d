// Package embeddings serves the Embeddings tag: the sentence encoder, and OpenAI's API for its vectors.
package embeddings

import (
	"context"
	"net/http"
	"runtime"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/embeddingsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	encoders *encoder.Keeper
	profiles profile.Set
	engine   *jobs.Engine
	// stopping ends when the server begins to stop. A download ends with it.
	stopping context.Context
	// cores leaves half of the machine's to the rest of the server, however many embeddings are asked for.
	cores *semaphore.Weighted
}

// New makes the handlers.
func New(stopping context.Context, encoders *encoder.Keeper, profiles profile.Set, engine *jobs.Engine) Handlers {
	cores := semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))
	return Handlers{encoders: encoders, profiles: profiles, engine: engine, stopping: stopping, cores: cores}
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := embeddingsapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	embeddingsapi.RegisterHandlersWithOptions(router, strict, embeddingsapi.GinServerOptions{
		ErrorHandler: gateway.FailParameter,
	})
}

// GetEncoder says which model is in use, and how far a download has come.
func (h Handlers) GetEncoder(
	context.Context, embeddingsapi.GetEncoderRequestObject,
) (embeddingsapi.GetEncoderResponseObject, error) {
	return embeddingsapi.GetEncoder200JSONResponse(h.statusView(h.encoders.Refresh())), nil
}

// PullEncoder starts a download.
func (h Handlers) PullEncoder(
	_ context.Context, request embeddingsapi.PullEncoderRequestObject,
) (embeddingsapi.PullEncoderResponseObject, error) {
	if h.encoders.Folder != "" {
		return nil, problem.New(http.StatusConflict, "encoder_configured",
			"The server uses the model in encoder.folder. Remove that key to use a downloaded one.")
	}
	source, found := encoder.FindOffered(string(request.Body.Model))
	if !found {
		return nil, problem.Invalid("model: there is none named %q.", request.Body.Model)
	}
	if err := h.encoders.StartPull(h.stopping, source); err != nil {
		return nil, problem.New(http.StatusConflict, "download_running", "A download is under way. Wait for it to end.")
	}
	return embeddingsapi.PullEncoder202JSONResponse(h.statusView(h.encoders.Status())), nil
}

func (h Handlers) statusView(s encoder.Status) api.Encoder {
	status := api.Encoder{Status: api.EncoderStatusAbsent, Offered: []api.EncoderOffer{}}
	if h.encoders.Folder == "" {
		status.Offered = gateway.Each(encoder.Offered, func(source encoder.Source) api.EncoderOffer {
			return api.EncoderOffer{Model: api.EncoderChoice(source.Alias), Name: source.Name, Bytes: source.Size()}
		})
	}
	if e := s.Encoder; e != nil {
		status.Status, status.Name = api.EncoderStatusReady, e.Name
		status.Dimensions, status.MaxTokens = e.Dimensions(), e.MaxTokens
	}
	if s.LoadError != nil {
		status.Status, status.Error = api.EncoderStatusBroken, s.LoadError.Error()
	}
	if s.DownloadError != nil {
		status.Error = s.DownloadError.Error()
	}
	if d := s.Download; d != nil {
		status.Download = api.EncoderDownload{Name: d.Name, DoneBytes: d.Done, TotalBytes: d.Total}
	}
	return status
}
