package embeddings

import (
	"context"
	"encoding/base64"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/embeddingsapi"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// CreateEmbeddings encodes each input.
func (h Handlers) CreateEmbeddings(
	ctx context.Context, request embeddingsapi.CreateEmbeddingsRequestObject,
) (embeddingsapi.CreateEmbeddingsResponseObject, error) {
	body := request.Body
	texts, err := inputTexts(body.Input)
	if err != nil {
		return nil, err
	}
	model, encodings, err := h.encode(ctx, body, texts)
	if err != nil {
		return nil, err
	}

	list := api.EmbeddingList{Object: api.EmbeddingListObjectList, Model: model, Data: make([]api.Embedding, len(texts))}
	for i, encoding := range encodings {
		item := &list.Data[i]
		item.Object, item.Index, item.Truncated = api.EmbeddingObjectEmbedding, i, encoding.Truncated
		if body.EncodingFormat == api.EmbeddingRequestEncodingFormatBase64 {
			err = item.Embedding.FromEmbeddingBase64(base64.StdEncoding.EncodeToString(encoding.Vector.Bytes()))
		} else {
			err = item.Embedding.FromEmbeddingFloats(encoding.Vector)
		}
		if err != nil {
			return nil, err
		}
		list.Usage.PromptTokens += encoding.Tokens
	}
	list.Usage.TotalTokens = list.Usage.PromptTokens
	return embeddingsapi.CreateEmbeddings200JSONResponse(list), nil
}

// encode uses the endpoint that the request names, or else the encoder.
func (h Handlers) encode(
	ctx context.Context, request *api.EmbeddingRequest, texts []string,
) (model string, _ []encoder.Encoding, _ error) {
	for _, p := range h.profiles {
		if _, embeds := p.Worker.(worker.Embedder); !embeds {
			continue
		}
		if named, _ := h.profiles.Resolve(access.Caller(ctx), request.Model); named == p || p.NativeIn(request.Model) != "" {
			return h.encodeOnEndpoint(ctx, request, texts)
		}
	}
	e, err := h.encoderFor(request)
	if err != nil {
		return "", nil, err
	}
	encodings, err := h.encodeAll(ctx, e, texts)
	return e.Name, encodings, err
}

func (h Handlers) encodeOnEndpoint(
	ctx context.Context, request *api.EmbeddingRequest, texts []string,
) (model string, _ []encoder.Encoding, _ error) {
	caller := access.Caller(ctx)
	p, native, err := h.profiles.Choose(ctx, caller, request.Model)
	if err != nil {
		return "", nil, err
	}
	made, err := h.engine.Embed(ctx, caller, p, worker.EmbeddingRequest{Model: native, Texts: texts, Dimensions: request.Dimensions})
	if err != nil {
		return "", nil, err
	}
	encodings := make([]encoder.Encoding, len(texts))
	for i, vector := range made.Vectors {
		encodings[i].Vector = vector
	}
	encodings[0].Tokens = made.Tokens // an endpoint gives only the sum
	return made.Model, encodings, nil
}

func inputTexts(input api.EmbeddingInput) ([]string, error) {
	if text, err := input.AsChatText(); err == nil {
		return []string{text}, nil
	}
	items, err := input.AsEmbeddingInputList()
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i], err = item.AsChatText(); err != nil {
			return nil, problem.Invalid("input: send text, since token numbers are another model's. " +
				"In LangChain, set check_embedding_ctx_length=False.")
		}
	}
	return texts, nil
}

// encoderFor takes any model's name, since many clients have OpenAI's built in. But it refuses the name of an offered
// model that is not the installed one: those vectors have the same size, and nothing else would show the mistake.
func (h Handlers) encoderFor(request *api.EmbeddingRequest) (*encoder.Encoder, error) {
	status := h.encoders.Refresh()
	e := status.Encoder
	if e == nil {
		refusal := problem.New(http.StatusServiceUnavailable, "encoder_missing",
			"This server has no encoder. Its owner gets one with `switchboard encoder pull`.")
		if status.LoadError != nil {
			refusal.Message = "This server's encoder cannot be used. `switchboard encoder status` says why."
		}
		refusal.NoRetry = true
		return nil, refusal
	}
	if asked, offered := encoder.FindOffered(request.Model); offered && !asked.Is(e) {
		return nil, problem.New(http.StatusNotFound, "model_not_found", "model: this server's encoder is %s.", e.Name)
	}
	if request.Dimensions != 0 && request.Dimensions != e.Dimensions() {
		return nil, problem.Invalid("dimensions: the vectors of %s have %d, and cannot be shortened.",
			e.Name, e.Dimensions())
	}
	return e, nil
}

// encodeAll takes a core for one text at a time, so that a short request need not wait for the whole of a long one.
func (h Handlers) encodeAll(ctx context.Context, e *encoder.Encoder, texts []string) ([]encoder.Encoding, error) {
	encodings := make([]encoder.Encoding, len(texts))
	var group errgroup.Group
	for i, text := range texts {
		if err := h.cores.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		group.Go(func() (err error) {
			defer h.cores.Release(1)
			encodings[i], err = e.Encode(text, e.MaxTokens)
			return err
		})
	}
	return encodings, group.Wait()
}
