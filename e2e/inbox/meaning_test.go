package inbox_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

// dunning has no word that the word model connects with billing. The tiny encoder knows that it belongs there.
const dunning = "Dunning"

func tinyEncoder(t *testing.T) (folder string) {
	return encodertest.Write(t, "billing invoices payments refunds charged dunning", "quote price", "parcel consignment")
}

// installEncoder does what `switchboard encoder pull` does, beside the running server.
func (s *site) installEncoder() (folder string) {
	s.t.Helper()
	source, err := encoder.FindSource(tinyEncoder(s.t))
	require.NoError(s.t, err)
	installer := encoder.Installer{DataDir: s.DataDir}
	require.NoError(s.t, installer.Pull(s.t.Context(), source, func(int64) {}))
	require.Equal(s.t, api.EncoderStatusReady, s.encoder().Status)
	s.awaitLearning()
	return installer.Folder()
}

func (s *site) encoder() api.Encoder {
	s.t.Helper()
	return *ok(s.Owner().GetEncoderWithResponse(s.t.Context())).in(s.t).JSON200
}

func (s *site) awaitLearning() (progress api.InboxClassifier) {
	s.t.Helper()
	harness.Eventually(s.t, "all is learnt", func() bool {
		progress = *ok(s.Owner().GetInboxClassifierWithResponse(s.t.Context())).in(s.t).JSON200
		return !progress.Learning
	})
	return progress
}

func TestAnEncoderIsTakenUpWhileTheServerRunsAndABrokenOneLeavesTheWords(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	assert.Equal(t, api.EncoderStatusAbsent, s.encoder().Status)
	require.Equal(t, "general", s.classify(dunning).Action)

	folder := s.installEncoder()
	assert.Equal(t, "tiny", s.awaitLearning().Encoder)
	assert.Equal(t, "billing", s.detail(s.ask(dunning)).Message.Action)
	assert.Equal(t, "general", s.classify("A consignment").Action)

	require.NoError(t, os.Truncate(filepath.Join(folder, "model.safetensors"), 100))
	assert.Equal(t, "billing", s.classify("I need a refund").Action, "before the server has noticed")
	status := s.encoder()
	assert.Equal(t, api.EncoderStatusBroken, status.Status)
	assert.Contains(t, status.Error, "model.safetensors has changed")
	assert.Empty(t, s.awaitLearning().Encoder)
	assert.Equal(t, "billing", s.classify("I need a refund").Action)
}

func TestAFailedDownloadIsReportedAndChangesNothing(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-release
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(hub.Close)
	s := newSite(t, nil, config{"encoder": config{"hub": hub.URL}})
	s.installEncoder()

	const pull, english = "/v1/encoder/pull", `{"model": "english"}`
	s.Do(s.staffToken, http.MethodPost, pull, english).Refused(t, http.StatusForbidden, "missing_scope")
	started := harness.Decode[api.Encoder](t, s.Do(s.OwnerToken, http.MethodPost, pull, english), http.StatusAccepted)
	assert.Equal(t, encoder.Offered[0].Size(), started.Download.TotalBytes)
	s.Do(s.OwnerToken, http.MethodPost, pull, english).Refused(t, http.StatusConflict, "download_running")
	close(release)
	harness.Eventually(t, "the download ends", func() bool { return s.encoder().Download.Name == "" })
	assert.Contains(t, s.encoder().Error, "config.json: only 2 of its 612 bytes came")
	assert.Equal(t, "billing", s.classify(dunning).Action)
}

func TestACorrectionCountsAtOnceForTheSameTextInALargeInbox(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	var examples strings.Builder
	examples.WriteString("text,action\n")
	for i := range 1100 {
		fmt.Fprintf(&examples, "Please refund invoice %d,billing\n", i)
	}
	reply := s.Do(s.staffToken, http.MethodPost, "/v1/inbox/examples", examples.String(), "Content-Type", "text/csv")
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)

	teach := func(id, action string) {
		ok(s.staff.RerouteInboxMessageWithResponse(t.Context(), id, api.InboxRerouteRequest{Action: action})).in(t)
	}
	first, second := s.ask("Please refund invoice 7"), s.ask("Please refund invoice 7")
	teach(first, "quote")
	assert.Equal(t, "quote", s.classify("please  REFUND invoice 7").Action)
	teach(second, "general")
	assert.Equal(t, "general", s.classify("Please refund invoice 7").Action, "the newest correction stands")
	assert.Equal(t, "billing", s.classify("Please refund invoice 8").Action)

	teach(s.ask("Zeppelin charter"), "quote")
	assert.Equal(t, 1103, s.awaitLearning().Examples)
	assert.Equal(t, "quote", s.classify("Can we charter your zeppelin?").Action)
}

func TestEmbeddingsFollowOpenAIsAPI(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	embed := func(body string) harness.Reply { return s.Do(s.OwnerToken, http.MethodPost, "/v1/embeddings", body) }
	embed(`{"input": "a parcel"}`).Refused(t, http.StatusServiceUnavailable, "encoder_missing")
	s.installEncoder()

	list := harness.Decode[api.EmbeddingList](t, embed(`{"model": "text-embedding-3-small", "user": "me", "dimensions": null,
		"input": ["parcel", "consignment", "price", "`+strings.Repeat("price ", 100)+`"]}`), http.StatusOK)
	assert.Equal(t, "tiny", list.Model)
	assert.Equal(t, 3*3+encodertest.MaxTokens, list.Usage.TotalTokens)
	var vectors []encoder.Vector
	for i, item := range list.Data {
		vector, err := item.Embedding.AsEmbeddingFloats()
		require.NoError(t, err)
		assert.Equal(t, i == 3, item.Truncated)
		vectors = append(vectors, vector)
	}
	assert.InDelta(t, 1, vectors[0].Cosine(vectors[1]), 0.001)
	assert.Less(t, vectors[0].Cosine(vectors[2]), 0.5)

	packed := harness.Decode[api.EmbeddingList](t, embed(`{"input": "parcel", "encoding_format": "base64"}`), http.StatusOK)
	text, err := packed.Data[0].Embedding.AsEmbeddingBase64()
	require.NoError(t, err)
	assert.Equal(t, base64.StdEncoding.EncodeToString(vectors[0].Bytes()), text)

	for body, words := range map[string]string{
		`{"input": [[1, 2]]}`: "LangChain", `{"input": [1, 2]}`: "LangChain", `{"input": []}`: "input",
		`{"input": "a", "dimensions": 8}`: "cannot be shortened",
	} {
		assert.Contains(t, embed(body).Refused(t, http.StatusBadRequest, "invalid_request").Message, words)
	}
	embed(`{"input": "a", "model": "all-MiniLM-L6-v2"}`).Refused(t, http.StatusNotFound, "model_not_found")
	s.Do(s.senderKeys.Token, http.MethodPost, "/v1/embeddings", `{"input": "a"}`).
		Refused(t, http.StatusForbidden, "missing_scope")
}
