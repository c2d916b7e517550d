package learning_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/inbox/learning"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

func TestVectorsOutliveARestartButNotTheirTexts(t *testing.T) {
	t.Parallel()
	db, folder := modelstest.Open(t), encodertest.Write(t, "refund", "parcel")
	e, err := encoder.Load(folder)
	require.NoError(t, err)
	afterStart := func(e *encoder.Encoder, texts ...string) (map[string]encoder.Vector, error) {
		vectors := &learning.Vectors{DB: db, Use: "example", MaxTokens: 10}
		return vectors.For(t.Context(), learning.Round{}, e, texts, nil)
	}
	first, err := afterStart(e, "refund", "parcel")
	require.NoError(t, err)

	require.NoError(t, os.Truncate(filepath.Join(folder, "model.safetensors"), 0)) // so that nothing can be encoded
	again, err := afterStart(e, "refund", "parcel")
	require.NoError(t, err)
	assert.Equal(t, first, again)
	_, err = afterStart(e, "refund", "parcel", "new")
	require.Error(t, err)

	_, err = afterStart(nil, "refund")
	require.NoError(t, err)
	var stored []models.InboxVector
	require.NoError(t, db.Read(t.Context()).Find(&stored).Error)
	require.Len(t, stored, 1)
	assert.Equal(t, first["refund"].Bytes(), stored[0].Vector)
}

func TestLongEncodingMakesWayForAChangeAndLosesNothing(t *testing.T) {
	t.Parallel()
	e, err := encoder.Load(encodertest.Write(t, "refund"))
	require.NoError(t, err)
	var texts []string
	for i := range 200 {
		texts = append(texts, strconv.Itoa(i))
	}
	vectors := &learning.Vectors{DB: modelstest.Open(t), Use: "example", MaxTokens: 10}
	var left []int
	noteLeft := func() error {
		left = append(left, vectors.Left())
		return nil
	}
	outdated := make(chan struct{})
	close(outdated)
	_, err = vectors.For(t.Context(), learning.Round{Outdated: outdated}, e, texts, noteLeft)
	require.ErrorIs(t, err, learning.ErrOutdated)
	all, err := vectors.For(t.Context(), learning.Round{}, e, texts, noteLeft)
	require.NoError(t, err)
	assert.Len(t, all, 200)
	assert.Equal(t, []int{200, 136}, left)
}
