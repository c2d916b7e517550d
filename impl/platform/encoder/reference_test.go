//go:build integration

package encoder_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

func readTestdata[T any](t *testing.T, name string) (value T) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &value))
	return value
}

// The reference vectors are from testdata/reference.py, with Sentence Transformers 5.3.
func TestVectorsMatchThePythonReference(t *testing.T) {
	t.Parallel()
	for _, alias := range []string{"english", "multilingual"} {
		t.Run(alias, func(t *testing.T) {
			if alias == "multilingual" {
				shared.OnlyLong(t)
			}
			e, err := encoder.Load(encodertest.Download(t, alias))
			require.NoError(t, err)
			reference, least := readTestdata[[]encoder.Vector](t, alias), 1.0
			for i, text := range readTestdata[[]string](t, "texts") {
				encoding, err := e.Encode(text, e.MaxTokens)
				require.NoError(t, err)
				cosine := encoding.Vector.Cosine(reference[i])
				assert.InDelta(t, 1, cosine, 0.001, "%q", text)
				least = min(least, cosine)
			}
			t.Logf("the least cosine is %.5f", least)
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, alias := range []string{"english", "multilingual"} {
		e, err := encoder.Load(encodertest.Download(b, alias))
		require.NoError(b, err)
		for name, text := range map[string]string{
			"short":   "I was charged twice for my order last week, can I get a refund?",
			"longest": strings.Repeat("The parcel never came and nobody answers the phone. ", 1000),
		} {
			b.Run(alias+"/"+name, func(b *testing.B) {
				var encoding encoder.Encoding
				for b.Loop() {
					encoding, err = e.Encode(text, e.MaxTokens)
				}
				require.NoError(b, err)
				b.ReportMetric(float64(encoding.Tokens), "tokens")
			})
		}
	}
}
