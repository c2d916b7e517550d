package pdf_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/shared"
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

// endless is a small PDF whose one page has a thousand million drawings. PDFium does without its table of objects.
func endless() []byte {
	const form = "%d 0 obj <</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</Next %d 0 R>>>>/Length 17>>\n" +
		"stream\n/Next Do /Next Do\nendstream endobj\n"
	file := []byte("%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n" +
		"2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n" +
		"3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</XObject<</Next 5 0 R>>>>>> endobj\n")
	for number := 4; number < 34; number++ {
		file = fmt.Appendf(file, form, number, number+1)
	}
	return append(file, "trailer <</Root 1 0 R>>\n%%EOF"...)
}

func TestAReaderThatIsStoppedMakesRoomForTheNext(t *testing.T) {
	t.Parallel()
	_, err := pdf.Text(t.Context(), fakemodel.PDF("Before."))
	require.NoError(t, err)
	for range 3 { // more than can be read at once
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := pdf.Text(ctx, endless())
		cancel()
		require.Error(t, err)
		assert.NotErrorAs(t, err, new(pdf.UnreadableError))
	}
	_, err = pdf.Text(t.Context(), fakemodel.PDF("After."))
	require.NoError(t, err)
}

func TestAFileThatNeverEndsMeetsALimit(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	_, err := pdf.Text(t.Context(), append(endless(), '\n'))
	require.ErrorAs(t, err, new(pdf.UnreadableError))
	assert.ErrorContains(t, err, "the limit of")
}

func BenchmarkText(b *testing.B) {
	pages := slices.Repeat([]string{strings.Repeat("A page of words. ", 150)}, 100)
	for b.Loop() {
		pages[0] += "." // else the text would be remembered
		_, err := pdf.Text(b.Context(), fakemodel.PDF(pages...))
		require.NoError(b, err)
	}
}
