package endpoint

import (
	"cmp"
	"context"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// Embed implements worker.Embedder.
func (w *Worker) Embed(ctx context.Context, request worker.EmbeddingRequest) (made worker.Embeddings, err error) {
	if made.Model, err = w.model(ctx, cmp.Or(request.Model, w.settings.EmbeddingModel)); err != nil {
		return made, err
	}
	if err := w.embeddings.Acquire(ctx, 1); err != nil {
		return made, err
	}
	defer w.embeddings.Release(1)
	body := struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Dimensions int      `json:"dimensions,omitempty"`
	}{made.Model, request.Texts, request.Dimensions}
	var answer struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
		Usage struct {
			Tokens int `json:"prompt_tokens"`
		} `json:"usage"`
	}
	if err := w.fetch(ctx, w.profile.StallTimeout, "/embeddings", body, &answer); err != nil {
		return made, err
	}
	made.Vectors, made.Tokens = make([][]float32, len(request.Texts)), max(answer.Usage.Tokens, 0)
	for _, item := range answer.Data {
		if item.Index >= 0 && item.Index < len(made.Vectors) {
			made.Vectors[item.Index] = item.Embedding
		}
	}
	for _, vector := range made.Vectors {
		if len(vector) == 0 {
			return made, w.fail(turn.FailProvider, "it gave no vector for one of the texts")
		}
		if request.Dimensions != 0 && len(vector) != request.Dimensions {
			return made, w.fail(turn.FailRejected, "it cannot give vectors with that many dimensions")
		}
	}
	return made, nil
}
