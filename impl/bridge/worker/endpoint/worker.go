package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

const (
	chatPath = "/chat/completions"
	// listTimeout keeps a server that has gone from holding up the status.
	listTimeout = 5 * time.Second
	// maxBody bounds an answer, whether whole or streamed.
	maxBody = 256 << 20
)

// Worker serves one profile.
type Worker struct {
	profile    worker.Settings
	settings   *Settings
	client     *http.Client
	embeddings *semaphore.Weighted
	// known has a modelDemand for each demand that a model has made, and has been content with.
	known sync.Map
}

func newWorker(profile worker.Settings, _ *process.Supervisor, _ *slog.Logger) worker.Worker {
	settings := own(profile)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, settings.Concurrency
	return &Worker{
		profile: profile, settings: settings, embeddings: semaphore.NewWeighted(int64(settings.Concurrency)),
		// A redirect would take the prompt somewhere that the owner did not name.
		client: &http.Client{
			Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Warm has nothing to start.
func (*Worker) Warm() {}

// Close ends the idle connections.
func (w *Worker) Close() { w.client.CloseIdleConnections() }

// send makes a request, which is a POST if it has a body, and returns the response only if that is a success.
func (w *Worker) send(ctx context.Context, path string, body any) (*http.Response, error) {
	if w.profile.IsOwnServer(w.settings.BaseURL) {
		return nil, w.fail(turn.FailCLIError, "that is Switchboard's own address")
	}
	method, encoded := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		encoder := json.NewEncoder(encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, w.settings.BaseURL+path, encoded)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if w.settings.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+w.settings.APIKey)
	}
	response, err := w.client.Do(request)
	if err != nil {
		return nil, w.broken(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, w.refused(response)
	}
	return response, nil
}

// fetch is send for an answer that comes whole.
func (w *Worker) fetch(ctx context.Context, limit time.Duration, path string, body, into any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, w.silent(limit))
	defer cancel()
	response, err := w.send(ctx, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	whole, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if err != nil {
		return w.broken(ctx, err)
	}
	if failure := w.failedAfterAll(whole); failure != nil {
		return failure
	}
	if json.Unmarshal(whole, into) != nil {
		return w.fail(turn.FailCLIError, "its answer is not the JSON of OpenAI's API")
	}
	return nil
}

// Models lists what the server says that it has.
func (w *Worker) Models(ctx context.Context) (worker.Models, error) {
	list, err := w.list(ctx)
	known := worker.Models{Names: list.names()}
	if w.settings.ContextWindow > 0 {
		known.ContextWindows = map[string]int{"": w.settings.ContextWindow, w.profile.Model: w.settings.ContextWindow}
	}
	return known, err
}

func (w *Worker) list(ctx context.Context) (list modelList, err error) {
	err = w.fetch(ctx, listTimeout, "/models", nil, &list)
	return list, err
}

// Probe asks for the list of models, which needs the address and the key to be right.
func (w *Worker) Probe(ctx context.Context) worker.Health {
	list, err := w.list(ctx)
	switch model := w.profile.Model; {
	case err != nil:
	case model == "":
		_, err = w.onlyModel(list)
	case !list.has(model):
		err = w.fail(turn.FailModelNotFound, fmt.Sprintf("it lists %s, and not %s", list, model))
	}
	health := worker.Health{Path: w.settings.BaseURL}
	if err != nil && !errors.As(err, &health.Problem) {
		health.Problem = w.fail(turn.FailProvider, "the check was given up")
	}
	return health
}

// model returns the model to ask for. A profile need not name one if its server has only one.
func (w *Worker) model(ctx context.Context, chosen string) (string, error) {
	if model := cmp.Or(chosen, w.profile.Model); model != "" {
		return model, nil
	}
	list, err := w.list(ctx)
	if err != nil {
		return "", err
	}
	return w.onlyModel(list)
}

func (w *Worker) onlyModel(list modelList) (string, error) {
	if len(list.Data) != 1 {
		return "", w.fail(turn.FailModelNotFound, fmt.Sprintf("the profile names no model, and the server lists %s", list))
	}
	return list.Data[0].ID, nil
}

type modelList struct {
	Data []listedModel `json:"data"`
}

type listedModel struct {
	ID      string `json:"id"`
	OwnedBy string `json:"owned_by"`
}

func (l modelList) names() (names []string) {
	for _, model := range l.Data {
		names = append(names, model.ID)
	}
	return names
}

func (l modelList) String() string {
	return cmp.Or(fmt.Sprintf("%.300s", strings.Join(l.names(), ", ")), "none")
}

// has knows that Ollama lists a model with its tag, that Google lists it below models/, and that llama.cpp serves its
// one model under any name.
func (l modelList) has(name string) bool {
	return slices.ContainsFunc(l.Data, func(model listedModel) bool {
		return slices.Contains([]string{name, name + ":latest", "models/" + name}, model.ID) ||
			len(l.Data) == 1 && model.OwnedBy == "llamacpp"
	})
}
