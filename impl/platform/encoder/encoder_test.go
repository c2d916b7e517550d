package encoder_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

func TestAnyTextGivesAUnitVectorFromBoundedTokens(t *testing.T) {
	t.Parallel()
	e, err := encoder.Load(encodertest.Write(t, "refund repayment"))
	require.NoError(t, err)
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"refund ", "[SEP]", "\xff", "返金", "\u0301"}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		encoding, err := e.Encode(text, 1000)
		require.NoError(t, err)
		require.InDelta(t, 1, encoding.Vector.Cosine(encoding.Vector), 1e-4)
		require.LessOrEqual(t, encoding.Tokens, encodertest.MaxTokens)
	})
	for words, truncated := range map[int]bool{encodertest.MaxTokens - 2: false, encodertest.MaxTokens - 1: true} {
		encoding, err := e.Encode(strings.Repeat("refund ", words), 1000)
		require.NoError(t, err)
		assert.Equal(t, truncated, encoding.Truncated, words)
	}
}

func rewrite(t *testing.T, path string, change func(string) string) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(change(string(data))), 0o600))
}

func replacing(from, to string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, from, to) }
}

func TestAFolderThatCannotBeRunSaysWhy(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		file   string
		change func(string) string
	}{
		"it is cut short":        {"model.safetensors", func(text string) string { return text[:len(text)-1] }},
		"not a safetensors file": {"model.safetensors", func(string) string { return "version https://git-lfs" }},
		"only F32":               {"model.safetensors", replacing(`"F32"`, `"F16"`)},
		"only bert":              {"config.json", replacing(`"bert"`, `"mpnet"`)},
		"config.json implies":    {"config.json", replacing(`"hidden_size": 64`, `"hidden_size": 32`)},
		"do not fit together":    {"config.json", replacing(`heads": 2`, `heads": 0`)},
		"the module Dense":       {"modules.json", replacing("Transformer", "Dense")},
		"only pooling by":        {"1_Pooling/config.json", replacing("mean", "max")},
		"only WordPiece and":     {"tokenizer.json", replacing("WordPiece", "BPE")},
		"the vector of token 99": {"tokenizer.json", replacing(`"id": 1,`, `"id": 99,`)},
	} {
		folder := encodertest.Write(t, "refund")
		rewrite(t, filepath.Join(folder, c.file), c.change)
		_, err := encoder.Load(folder)
		assert.ErrorContains(t, err, want)
	}
}

// hub serves a tiny model as Hugging Face would, and lets a test spoil the weights on their way.
type hub struct {
	encoder.Installer
	source   encoder.Source
	requests atomic.Int64
}

func newHub(t *testing.T, dataDir string, serveWeights func(w http.ResponseWriter, weights []byte)) *hub {
	t.Helper()
	folder := encodertest.Write(t, "parcel package")
	local, err := encoder.FindSource(folder)
	require.NoError(t, err)
	h := &hub{source: encoder.Source{Name: "maker/model", Revision: "abc", Files: local.Files}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.requests.Add(1)
		name := strings.TrimPrefix(r.URL.Path, "/maker/model/resolve/abc/")
		data, err := os.ReadFile(filepath.Join(folder, name))
		assert.NoError(t, err)
		if name == "model.safetensors" && serveWeights != nil {
			serveWeights(w, data)
			return
		}
		_, _ = w.Write(data)
	}))
	t.Cleanup(server.Close)
	h.Installer = encoder.Installer{DataDir: dataDir, Hub: server.URL}
	return h
}

func (h *hub) pull(ctx context.Context) error { return h.Pull(ctx, h.source, func(int64) {}) }

func TestAPullIsRepeatedOnlyToRepairDamage(t *testing.T) {
	t.Parallel()
	h := newHub(t, t.TempDir(), nil)
	var done int64
	require.NoError(t, h.Pull(t.Context(), h.source, func(bytes int64) { done = bytes }))
	assert.Equal(t, h.source.Size(), done)
	requests := h.requests.Load()
	require.NoError(t, h.pull(t.Context()))
	assert.Equal(t, requests, h.requests.Load())

	rewrite(t, filepath.Join(h.Folder(), "model.safetensors"), func(text string) string { return text[:len(text)-1] + "x" })
	_, err := encoder.Load(h.Folder())
	require.ErrorContains(t, err, "model.safetensors has changed since it was installed")
	require.NoError(t, h.pull(t.Context()))
	e, err := encoder.Load(h.Folder())
	require.NoError(t, err)
	assert.Equal(t, "maker/model", e.Name)
}

func TestAFailedPullSaysWhyAndLeavesTheInstalledModel(t *testing.T) {
	t.Parallel()
	installed := encoder.Installer{DataDir: t.TempDir()}
	first, err := encoder.FindSource(encodertest.Write(t, "refund"))
	require.NoError(t, err)
	require.NoError(t, installed.Pull(t.Context(), first, func(int64) {}))

	for want, serve := range map[string]func(http.ResponseWriter, []byte){
		"answered 404":      func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) },
		"only 100 of its":   func(w http.ResponseWriter, data []byte) { _, _ = w.Write(data[:100]) },
		"pinned checksum":   func(w http.ResponseWriter, data []byte) { _, _ = w.Write(append(data[1:], 'x')) },
		"damaged or change": func(w http.ResponseWriter, data []byte) { _, _ = w.Write(append(data, data...)) },
		"broke off after 100 of": func(w http.ResponseWriter, data []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			_, _ = w.Write(data[:100])
		},
	} {
		err := newHub(t, installed.DataDir, serve).pull(t.Context())
		require.ErrorContains(t, err, "maker/model was not installed: model.safetensors: ")
		require.ErrorContains(t, err, want)
		e, err := encoder.Load(installed.Folder())
		require.NoError(t, err)
		assert.True(t, first.Is(e))
		assert.NoDirExists(t, installed.Folder()+".partial")
	}
}

func TestOnlyOnePullRunsAtATime(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	second := newHub(t, dataDir, nil)
	first := newHub(t, dataDir, func(w http.ResponseWriter, data []byte) {
		assert.ErrorIs(t, second.pull(t.Context()), encoder.ErrBusy) //nolint:testifylint // this is not the test's goroutine
		_, _ = w.Write(data)
	})
	require.NoError(t, first.pull(t.Context()))
}
