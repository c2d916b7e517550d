// Package bert runs a BERT encoder (Devlin and others, 2019) on one core, with the vector instructions of vek.
package bert

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/viterin/vek/vek32"
)

// Config is a model's config.json.
type Config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Width        int     `json:"hidden_size"`
	InnerWidth   int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	Segments     int     `json:"type_vocab_size"`
	Epsilon      float64 `json:"layer_norm_eps"`
}

// Check refuses a model that Run would get wrong.
func (c Config) Check() error {
	switch {
	case c.Type != "bert":
		return fmt.Errorf("its model_type is %q, and only bert can be run", c.Type)
	case c.Activation != "gelu" || c.PositionType != "" && c.PositionType != "absolute":
		return errors.New("only a model with gelu and absolute positions can be run")
	case min(c.Width, c.InnerWidth, c.Heads, c.Layers, c.Positions, c.Vocabulary, c.Segments) < 1 || c.Width%c.Heads != 0:
		return errors.New("its sizes are missing or do not fit together")
	}
	return nil
}

// Model is safe for concurrent use.
type Model struct {
	Config
	// words stays on disk. It is most of the model, and a text needs only a row for each of its tokens.
	words               io.ReaderAt
	positions, segments []float32
	embeddingNorm       layerNorm
	layers              []layer
}

type layer struct {
	query, key, value, merge, widen, narrow linear
	attentionNorm, outputNorm               layerNorm
}

// Load reads a safetensors file, which must stay open while the model is used. The config must have passed Check.
func Load(c Config, file io.ReaderAt, size int64) (*Model, error) {
	w, err := openWeights(file, size)
	if err != nil {
		return nil, err
	}
	readLinear := func(name string, outputs, inputs int) linear {
		return linear{w.read(name+".weight", outputs, inputs), w.read(name+".bias", outputs)}
	}
	readNorm := func(name string) layerNorm {
		return layerNorm{w.read(name+".LayerNorm.weight", c.Width), w.read(name+".LayerNorm.bias", c.Width), c.Epsilon}
	}
	m := &Model{
		Config:        c,
		words:         w.find("embeddings.word_embeddings.weight", c.Vocabulary, c.Width),
		positions:     w.read("embeddings.position_embeddings.weight", c.Positions, c.Width),
		segments:      w.read("embeddings.token_type_embeddings.weight", c.Segments, c.Width),
		embeddingNorm: readNorm("embeddings"),
	}
	for i := 0; i < c.Layers && w.err == nil; i++ {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:         readLinear(name+"attention.self.query", c.Width, c.Width),
			key:           readLinear(name+"attention.self.key", c.Width, c.Width),
			value:         readLinear(name+"attention.self.value", c.Width, c.Width),
			merge:         readLinear(name+"attention.output.dense", c.Width, c.Width),
			attentionNorm: readNorm(name + "attention.output"),
			widen:         readLinear(name+"intermediate.dense", c.InnerWidth, c.Width),
			narrow:        readLinear(name+"output.dense", c.Width, c.InnerWidth),
			outputNorm:    readNorm(name + "output"),
		})
	}
	return m, w.err
}

// matrix has a row for each token.
type matrix [][]float32

func newMatrix(rows, columns int) matrix {
	m, values := make(matrix, rows), make([]float32, rows*columns)
	for i := range m {
		m[i] = values[i*columns : (i+1)*columns]
	}
	return m
}

// Run returns the last layer's vector for each token. It takes from one to Positions tokens.
func (m *Model) Run(ids []int) ([][]float32, error) {
	rows := func() matrix { return newMatrix(len(ids), m.Width) }
	state, query, key, value, attended, change := rows(), rows(), rows(), rows(), rows(), rows()
	inner := newMatrix(len(ids), m.InnerWidth)
	for i, id := range ids {
		if err := readFloats(m.words, id*m.Width, state[i]); err != nil {
			return nil, fmt.Errorf("read the vector of token %d: %w", id, err)
		}
		vek32.Add_Into(change[i], m.positions[i*m.Width:(i+1)*m.Width], m.segments[:m.Width])
	}
	m.embeddingNorm.add(state, change)
	for _, l := range m.layers {
		l.query.apply(query, state)
		l.key.apply(key, state)
		l.value.apply(value, state)
		attend(attended, query, key, value, m.Heads)
		l.merge.apply(change, attended)
		l.attentionNorm.add(state, change)

		l.widen.apply(inner, state)
		gelu(inner)
		l.narrow.apply(change, inner)
		l.outputNorm.add(state, change)
	}
	return state, nil
}

// linear has a row of weights for each output.
type linear struct{ weights, bias []float32 }

// apply is where the time goes. It takes a few tokens at once, so that they stay in the processor's nearest cache.
func (l linear) apply(out, in matrix) {
	const tokensAtOnce = 16
	width := len(in[0])
	for first := 0; first < len(in); first += tokensAtOnce {
		last := min(first+tokensAtOnce, len(in))
		for j, bias := range l.bias {
			weights := l.weights[j*width : (j+1)*width]
			for i := first; i < last; i++ {
				out[i][j] = vek32.Dot(in[i], weights) + bias
			}
		}
	}
}

// attend gives each token, in each head, the mean of all values weighted by how well their keys match its query.
func attend(out, query, key, value matrix, heads int) {
	width := len(query[0]) / heads
	scale := float32(1 / math.Sqrt(float64(width)))
	attention, columns := make([]float32, len(query)), newMatrix(width, len(query))
	for head := range heads {
		from, to := head*width, (head+1)*width
		for i := range value {
			for j, v := range value[i][from:to] {
				columns[j][i] = v
			}
		}
		for i := range query {
			for j := range key {
				attention[j] = scale * vek32.Dot(query[i][from:to], key[j][from:to])
			}
			softmax(attention)
			for j, column := range columns {
				out[i][from+j] = vek32.Dot(attention, column)
			}
		}
	}
}

func softmax(values []float32) {
	const negligible = -50 // lower exponents would give subnormal numbers, which are slow
	vek32.SubNumber_Inplace(values, vek32.Max(values))
	vek32.MaximumNumber_Inplace(values, negligible)
	vek32.Exp_Inplace(values)
	vek32.DivNumber_Inplace(values, vek32.Sum(values))
}

func gelu(m matrix) {
	for _, row := range m {
		for i, x := range row {
			row[i] = x / 2 * float32(1+math.Erf(float64(x)/math.Sqrt2))
		}
	}
}

type layerNorm struct {
	scale, shift []float32
	epsilon      float64
}

// add adds a change to the state, and normalizes each row of the sum.
func (n layerNorm) add(state, change matrix) {
	for i, row := range state {
		vek32.Add_Inplace(row, change[i])
		vek32.SubNumber_Inplace(row, vek32.Mean(row))
		variance := float64(vek32.Dot(row, row)) / float64(len(row))
		vek32.DivNumber_Inplace(row, float32(math.Sqrt(variance+n.epsilon)))
		vek32.Mul_Inplace(row, n.scale)
		vek32.Add_Inplace(row, n.shift)
	}
}
