// Package encoder turns a text into a vector that stands for its meaning, with a Sentence Transformers model that runs
// inside the server. It also downloads such a model, and keeps the server on the one that is installed.
package encoder

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/switchboard/switchboard/impl/platform/encoder/bert"
	"github.com/switchboard/switchboard/impl/platform/encoder/tokenizer"
)

// Vector has length 1, so the dot product of two is their cosine.
type Vector []float32

// Cosine is near 1 for texts that mean the same, and near 0 for unrelated ones.
func (v Vector) Cosine(other Vector) float64 { return float64(vek32.Dot(v, other)) }

// Bytes returns the numbers as little-endian floats of 32 bits.
func (v Vector) Bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []float32(v)) // numbers always encode
	return data
}

// Encoder is a loaded model. It is safe for concurrent use.
type Encoder struct {
	// Name is the model's on Hugging Face, or else its folder's.
	Name string
	// ID is a hash of the model's files. Vectors can be compared only if their encoders have the same.
	ID string
	// MaxTokens is how much of a text the model reads.
	MaxTokens int

	tokenizer *tokenizer.Tokenizer
	model     *bert.Model
	// firstTokenOnly takes the first token's vector for the text's, in place of the mean of all.
	firstTokenOnly bool
}

// Encoding is what Encode makes of a text.
type Encoding struct {
	Vector Vector
	Tokens int
	// Truncated says that the text was longer than what was read.
	Truncated bool
}

// Dimensions is how many numbers a vector has.
func (e *Encoder) Dimensions() int { return e.model.Width }

// Encode reads at most limit tokens of a text, and no more than MaxTokens. Its time grows with their number.
func (e *Encoder) Encode(text string, limit int) (Encoding, error) {
	ids, truncated := e.tokenizer.IDs(text, min(limit, e.MaxTokens))
	tokens, err := e.model.Run(ids)
	if err != nil {
		return Encoding{}, fmt.Errorf("the encoder %s failed: %w", e.Name, err)
	}
	if e.firstTokenOnly {
		tokens = tokens[:1]
	}
	vector := make(Vector, e.Dimensions())
	for _, token := range tokens {
		vek32.Add_Inplace(vector, token)
	}
	length := math.Sqrt(vector.Cosine(vector))
	if !(length > 0) || math.IsInf(length, 0) {
		return Encoding{}, errors.New("the weights of the encoder " + e.Name + " give no usable numbers")
	}
	vek32.DivNumber_Inplace(vector, float32(length))
	return Encoding{Vector: vector, Tokens: len(ids), Truncated: truncated}, nil
}
