package tokenizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/encoder/tokenizer"
)

const (
	wordPiece = `{"added_tokens": [{"id": 1, "content": "[CLS]"}, {"id": 2, "content": "[SEP]"}],
		"normalizer": {"type": "BertNormalizer", "lowercase": true},
		"model": {"type": "WordPiece", "unk_token": "[UNK]",
			"vocab": {"[UNK]": 0, "cafe": 3, "##s": 4, "ca": 5, "$": 6, "金": 7}}}`
	unigram = `{"added_tokens": [{"id": 1, "content": "<s>"}, {"id": 2, "content": "</s>"}],
		"normalizer": {"type": "Precompiled"},
		"model": {"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0], ["<s>", 0], ["</s>", 0],
			["▁", -1], ["▁ab", -9], ["▁a", -2], ["bc", -2], ["c", -2]]}}`
)

func TestWordsAreCutAsTheVocabularySays(t *testing.T) {
	t.Parallel()
	for file, cases := range map[string]map[string][]int{
		wordPiece: {"CAFÉS": {3, 4}, "ca$ca": {5, 6, 5}, "cafex ca": {0, 5}, "金金": {7, 7}, "ca\u00adfe[SEP]": {3, 2}},
		unigram:   {"abc": {5, 6}, "ａb": {4}, "xyz c": {3, 0, 3, 7}, "a\u200ba": {5, 5}, "🙂c": {3, 0, 7}},
	} {
		parsed, err := tokenizer.Parse([]byte(file))
		require.NoError(t, err)
		for text, want := range cases {
			ids, _ := parsed.IDs(text, 100)
			assert.Equal(t, want, ids[1:len(ids)-1], text)
		}
	}
}

func FuzzIDs(f *testing.F) {
	f.Add("Cafés <s> [SEP] \xff\u0301 金 abc")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{wordPiece, unigram} {
			parsed, err := tokenizer.Parse([]byte(file))
			require.NoError(t, err)
			ids, _ := parsed.IDs(text, 8)
			assert.LessOrEqual(t, len(ids), 8)
			assert.Equal(t, 2, ids[len(ids)-1])
		}
	})
}
