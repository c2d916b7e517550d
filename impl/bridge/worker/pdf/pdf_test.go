package pdf_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/impl/bridge/worker/pdf"
)

func TestAPageWithNoTextIsMarked(t *testing.T) {
	t.Parallel()
	text, err := pdf.Text(t.Context(), fakemodel.PDF("One.", ""))
	require.NoError(t, err)
	assert.Equal(t, "[Page 1]\nOne.\n\n[Page 2]\n(This page has no text. It may be a picture.)", text)
}

func TestADamagedFileIsReadOrRefusedAndHarmsNoOther(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		data := fakemodel.PDF("One.", "Two.")
		for range 10 {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		if _, err := pdf.Text(t.Context(), data); err != nil {
			assert.ErrorAs(t, err, new(pdf.UnreadableError))
		}
	}
	text, err := pdf.Text(t.Context(), fakemodel.PDF("Still here."))
	require.NoError(t, err)
	assert.Contains(t, text, "Still here.")
}

func TestACallerWhoLeavesDoesNotMakeAFileUnreadable(t *testing.T) {
	t.Parallel()
	data := fakemodel.PDF("Left early.")
	ctx, leave := context.WithCancel(t.Context())
	leave()
	_, err := pdf.Text(ctx, data)
	require.Error(t, err)
	text, err := pdf.Text(t.Context(), data)
	require.NoError(t, err)
	assert.Contains(t, text, "Left early.")
}

func BenchmarkText(b *testing.B) {
	pages := slices.Repeat([]string{strings.Repeat("A page of words. ", 150)}, 100)
	for b.Loop() {
		pages[0] += "." // else the text would be remembered
		_, err := pdf.Text(b.Context(), fakemodel.PDF(pages...))
		require.NoError(b, err)
	}
}
