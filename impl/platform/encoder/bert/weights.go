package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

const (
	floatBytes = 4
	maxHeader  = 16 << 20
)

// weights reads a safetensors file: the length of a JSON header, the header, and the tensors that it lists.
// It keeps its first error, so that a model can be read in one go and checked once.
type weights struct {
	data    *io.SectionReader
	tensors map[string]tensor
	err     error
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openWeights(file io.ReaderAt, size int64) (*weights, error) {
	var length uint64
	whole := io.NewSectionReader(file, 0, size)
	if err := binary.Read(whole, binary.LittleEndian, &length); err != nil || length > maxHeader {
		return nil, errors.New("it is not a safetensors file")
	}
	var listed map[string]tensor
	if err := json.NewDecoder(io.LimitReader(whole, int64(length))).Decode(&listed); err != nil {
		return nil, fmt.Errorf("its list of tensors is damaged: %w", err)
	}
	start := int64(binary.Size(length)) + int64(length)
	w := &weights{data: io.NewSectionReader(file, start, size-start), tensors: map[string]tensor{}}
	for name, t := range listed {
		if t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > size-start {
			return nil, errors.New("it is cut short")
		}
		w.tensors[strings.TrimPrefix(name, "bert.")] = t
	}
	return w, nil
}

// find returns the bytes of a tensor that has the given shape, or nil after an error.
func (w *weights) find(name string, shape ...int) *io.SectionReader {
	t, found := w.tensors[name]
	size := float64(floatBytes) // which cannot overflow
	for _, length := range shape {
		size *= float64(length)
	}
	switch {
	case w.err != nil:
	case !found:
		w.err = fmt.Errorf("it has no tensor %s", name)
	case t.Type != "F32":
		w.err = fmt.Errorf("its tensors are %s, and only F32 can be read", t.Type)
	case !slices.Equal(t.Shape, shape) || float64(t.Offsets[1]-t.Offsets[0]) != size:
		w.err = fmt.Errorf("its tensor %s has the shape %v, where config.json implies %v", name, t.Shape, shape)
	default:
		return io.NewSectionReader(w.data, t.Offsets[0], int64(size))
	}
	return nil
}

func (w *weights) read(name string, shape ...int) []float32 {
	section := w.find(name, shape...)
	if section == nil {
		return nil
	}
	values := make([]float32, section.Size()/floatBytes)
	w.err = readFloats(section, 0, values)
	return values
}

// readFloats fills values, beginning with the number that has the index first.
func readFloats(from io.ReaderAt, first int, values []float32) error {
	raw := make([]byte, len(values)*floatBytes)
	if _, err := from.ReadAt(raw, int64(first)*floatBytes); err != nil {
		return err
	}
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[i*floatBytes:]))
	}
	return nil
}
