package router_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

// language writes in made-up words, which the built-in off-topic texts know nothing of. Each topic has ten words of its
// own, and all topics share a hundred.
type language struct{ *rand.Rand }

func madeUpWord(number int) string {
	random, letters := rand.New(rand.NewPCG(uint64(number), 1)), []rune("абвгдежзиклмнопрстуф")
	var word []rune
	for range 7 {
		word = append(word, letters[random.IntN(len(letters))])
	}
	return string(word)
}

func (l language) about(topic int) string {
	var words []string
	for range 3 {
		words = append(words, madeUpWord(100+10*topic+l.IntN(10)), madeUpWord(l.IntN(100)))
	}
	return strings.Join(words, " ")
}

func (l language) actions(count, examples int) []router.Action {
	actions := make([]router.Action, count)
	for topic := range actions {
		actions[topic].Name = fmt.Sprint(topic)
		for range examples {
			actions[topic].Examples = append(actions[topic].Examples, l.about(topic))
		}
	}
	return actions
}

func TestTheCutoffHoldsForFewActionsAndForManyInAnyLanguage(t *testing.T) {
	t.Parallel()
	for _, count := range []int{3, 250} {
		l := language{rand.New(rand.NewPCG(1, 1))}
		model := train(t, l.actions(count, 10))
		const tries = 500
		var right, refused int
		for i := range tries {
			if routed(model, l.about(i%count), "") == fmt.Sprint(i%count) {
				right++
			}
			if routed(model, l.about(count+i), "") == "" {
				refused++
			}
		}
		assert.Greater(t, right, tries*90/100, "%d actions", count)
		assert.Greater(t, refused, tries*60/100, "%d actions", count)
	}
}

func TestExamplesThatAreAllAlikeDoNotRaiseTheCutoff(t *testing.T) {
	t.Parallel()
	actions := smallSite(t).Actions
	for i := range 30 {
		actions[0].Examples = append(actions[0].Examples, fmt.Sprint("Please refund invoice ", i))
	}
	model := train(t, actions)
	assert.Equal(t, "billing", routed(model, "Our accountant never got the March invoice", ""))
	assert.Equal(t, "careers", routed(model, "Are you hiring backend engineers?", ""), "an action with no examples")
}

func TestTrainingEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := router.Train(ctx, router.Lessons{Actions: smallSite(t).Actions})
	assert.ErrorIs(t, err, context.Canceled)
}

func withEncoder(tb testing.TB, folder string, actions []router.Action) router.Lessons {
	tb.Helper()
	e, err := encoder.Load(folder)
	require.NoError(tb, err)
	lessons := router.Lessons{Actions: actions, Vectors: map[string]encoder.Vector{}}
	lessons.Encode = func(text string) (encoder.Vector, error) {
		encoding, err := e.Encode(text, router.MaxTokens)
		return encoding.Vector, err
	}
	for _, text := range router.Texts(actions) {
		lessons.Vectors[text], err = lessons.Encode(text)
		require.NoError(tb, err)
	}
	return lessons
}

func TestTheEncoderReadsOnlyAFewPassagesAndItsFailureLeavesTheWords(t *testing.T) {
	t.Parallel()
	folder := encodertest.Write(t, "billing refund refunds invoices dunning", "technical bug")
	lessons := withEncoder(t, folder, smallSite(t).Actions[:2])
	encode, encoded := lessons.Encode, 0
	var failure error
	lessons.Encode = func(text string) (encoder.Vector, error) {
		encoded++
		vector, err := encode(text)
		return vector, errors.Join(err, failure)
	}
	model, err := router.Train(t.Context(), lessons)
	require.NoError(t, err)
	padding := strings.Repeat(smallTalk, 200)
	assert.Equal(t, "billing", routed(model, "Hello", padding+"We were charged twice and need a refund. "+padding))
	assert.Equal(t, 7, encoded)
	assert.Equal(t, "billing", routed(model, "Dunning", ""))

	failure = errors.New("the disk is gone")
	got, err := model.Classify("I need a refund", "")
	require.ErrorIs(t, err, failure)
	assert.Equal(t, guess(train(t, lessons.Actions), "I need a refund", ""), got)
}
