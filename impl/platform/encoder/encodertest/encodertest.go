// Package encodertest makes a tiny model for tests. It is a real BERT whose only knowledge is which words mean the same.
package encodertest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The model's sizes.
const (
	Dimensions = 64
	MaxTokens  = 32
)

// Write puts a model into a new folder. Each topic is a list of words, with spaces between, that get the same vector.
// Other words add nothing to a text's vector.
func Write(tb testing.TB, topics ...string) (folder string) {
	tb.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	newVector := func() []float32 {
		vector := make([]float32, Dimensions)
		for i := range vector {
			vector[i] = float32(random.NormFloat64())
		}
		return vector
	}
	vocabulary := map[string]int{"[UNK]": 0, "[SEP]": 1, "[CLS]": 2}
	words := append(make([]float32, 2*Dimensions), newVector()...)
	for i := range words {
		words[i] /= 10000 // so that even after the layer norm, [CLS] counts for little
	}
	for _, topic := range topics {
		vector := newVector()
		for word := range strings.FieldsSeq(topic) {
			vocabulary[word] = len(vocabulary)
			words = append(words, vector...)
		}
	}
	vocabularyJSON, err := json.Marshal(vocabulary)
	require.NoError(tb, err)

	folder = filepath.Join(tb.TempDir(), "tiny")
	require.NoError(tb, os.MkdirAll(filepath.Join(folder, "1_Pooling"), 0o700))
	for name, content := range map[string]string{
		"config.json": fmt.Sprintf(`{"model_type": "bert", "hidden_act": "gelu", "hidden_size": %[1]d,
			"intermediate_size": %[1]d, "num_attention_heads": 2, "num_hidden_layers": 1, "type_vocab_size": 1,
			"max_position_embeddings": %d, "vocab_size": %d, "layer_norm_eps": 1}`, Dimensions, MaxTokens, len(vocabulary)),
		"modules.json":              `[{"type": "sentence_transformers.models.Transformer"}]`,
		"1_Pooling/config.json":     `{"pooling_mode_mean_tokens": true}`,
		"sentence_bert_config.json": `{}`,
		"tokenizer.json": fmt.Sprintf(`{"added_tokens": [{"id": 1, "content": "[SEP]"}, {"id": 2, "content": "[CLS]"}],
			"normalizer": {"type": "BertNormalizer", "lowercase": true},
			"model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": %s}}`, vocabularyJSON),
		"model.safetensors": string(weights(tb, words)),
	} {
		require.NoError(tb, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

// weights has a layer that passes its input on.
func weights(tb testing.TB, words []float32) []byte {
	tb.Helper()
	type tensor struct {
		Type    string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	header := map[string]tensor{}
	var data []byte
	add := func(name string, values []float32, shape ...int) {
		header[name] = tensor{"F32", shape, [2]int{len(data), len(data) + binary.Size(values)}}
		data, _ = binary.Append(data, binary.LittleEndian, values) // numbers always encode
	}
	addZeros := func(name string, rows int) { add(name, make([]float32, rows*Dimensions), rows, Dimensions) }
	add("embeddings.word_embeddings.weight", words, len(words)/Dimensions, Dimensions)
	addZeros("embeddings.position_embeddings.weight", MaxTokens)
	addZeros("embeddings.token_type_embeddings.weight", 1)
	const layer = "encoder.layer.0."
	for _, name := range []string{
		"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
		"intermediate.dense", "output.dense",
	} {
		addZeros(layer+name+".weight", Dimensions)
		add(layer+name+".bias", make([]float32, Dimensions), Dimensions)
	}
	for _, name := range []string{"embeddings", layer + "attention.output", layer + "output"} {
		add(name+".LayerNorm.weight", slices.Repeat([]float32{1}, Dimensions), Dimensions)
		add(name+".LayerNorm.bias", make([]float32, Dimensions), Dimensions)
	}
	headerJSON, err := json.Marshal(header)
	require.NoError(tb, err)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(headerJSON))), headerJSON, data)
}
