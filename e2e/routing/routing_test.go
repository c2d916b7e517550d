package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

func banking(tb testing.TB, examples int) inbox {
	tb.Helper()
	data := filepath.Dir(shared.Path(tb, "cases/banking77"))
	train, err := banking77(data, "train")
	require.NoError(tb, err)
	test, err := banking77(data, "test")
	require.NoError(tb, err)
	offTopic, err := notAboutBanking()
	require.NoError(tb, err)
	return whole("", train, test, offTopic, examples, 1)
}

// encoderOrNone returns nil for the alias "words".
func encoderOrNone(tb testing.TB, alias string) *vectorCache {
	tb.Helper()
	if alias == "words" {
		return nil
	}
	vectors, err := openVectorCache(encodertest.Download(tb, alias), tb.TempDir())
	require.NoError(tb, err)
	return vectors
}

func TestBanking77IsRoutedWell(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		method   string
		examples int
		right    float64
		long     bool
	}{
		"by words from 10 examples":   {"words", 10, 76, false},
		"by words from all examples":  {"words", all, 91, true},
		"by meaning from 10 examples": {"english", 10, 84, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.long {
				shared.OnlyLong(t)
			}
			r, err := measure(banking(t, c.examples), encoderOrNone(t, c.method), router.Settings{})
			require.NoError(t, err)
			assert.GreaterOrEqual(t, r.ranked.percent(), c.right)
			assert.LessOrEqual(t, r.ranked.percent()-r.routed.percent(), 3.0, "lost to the cut-off")
			assert.GreaterOrEqual(t, r.refused.percent(), 75.0)
			assert.GreaterOrEqual(t, r.rightWhenSure.percent(), 90.0)
		})
	}
}

func lessonsFrom(b *testing.B, actions []router.Action, vectors *vectorCache) router.Lessons {
	b.Helper()
	lessons, err := lessonsFor(actions, vectors, router.Settings{})
	require.NoError(b, err)
	if vectors != nil {
		lessons.Encode = func(text string) (encoder.Vector, error) { // never from the cache
			encoding, err := vectors.encoder.Encode(text, router.MaxTokens)
			return encoding.Vector, err
		}
	}
	return lessons
}

// BenchmarkMessage routes Banking77's test queries, and the body that takes the longest: 50,000 characters in which
// every passage has as many tokens as are read.
func BenchmarkMessage(b *testing.B) {
	d := banking(b, 10).draws[0]
	longest := strings.Repeat("card, fee, top-up: 1.2.3.4.5.6.7.8.9 ", 50_000/37)
	for _, method := range []string{"words", "english", "multilingual"} {
		b.Run(method, func(b *testing.B) {
			model, err := router.Train(b.Context(), lessonsFrom(b, d.actions, encoderOrNone(b, method)))
			require.NoError(b, err)
			messages := shuffled(d.messages, 0)
			b.Run("short", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					_, err = model.Classify(messages[i%len(messages)].text, "")
				}
			})
			b.Run("longest", func(b *testing.B) {
				for b.Loop() {
					_, err = model.Classify(longest[:500], longest)
				}
			})
			require.NoError(b, err)
		})
	}
}

// BenchmarkLearning learns all 10,003 examples of Banking77, whose vectors are known: afresh, and after a correction.
func BenchmarkLearning(b *testing.B) {
	actions := banking(b, all).draws[0].actions
	for _, method := range []string{"words", "english"} {
		b.Run(method, func(b *testing.B) {
			lessons := lessonsFrom(b, actions, encoderOrNone(b, method))
			model, err := router.Train(b.Context(), lessons)
			require.NoError(b, err)
			b.Run("afresh", func(b *testing.B) {
				for b.Loop() {
					_, err = router.Train(b.Context(), lessons)
				}
			})
			b.Run("again", func(b *testing.B) {
				for b.Loop() {
					_, err = model.Retrain(b.Context(), lessons)
				}
			})
			require.NoError(b, err)
		})
	}
}
