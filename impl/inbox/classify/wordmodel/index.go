package wordmodel

// Index finds which of some texts share their words of substance with another. It is safe for concurrent use.
type Index struct {
	vocabulary vocabulary
	texts      matrix
	count      int
}

// NewIndex reads the texts.
func NewIndex(texts []string) *Index {
	found := make([][]feature, len(texts))
	for i, text := range texts {
		found[i] = features(text)
	}
	index := &Index{vocabulary: newVocabulary(found), count: len(texts)}
	index.texts = make(matrix, len(index.vocabulary.rarity))
	for i, list := range found {
		for _, e := range index.vocabulary.vector(list).topical {
			index.texts[e.index] = append(index.texts[e.index], entry{int32(i), e.value})
		}
	}
	return index
}

// Cosines returns how alike a text is to each of the index's, from 0 to 1.
func (index *Index) Cosines(text string) []float32 {
	return index.texts.times(index.vocabulary.vector(features(text)).topical, index.count)
}
