package models

import (
	"fmt"
	"strings"
)

// maxVector bounds both a vector and an addition to it, in bytes of text. PostgreSQL's limit for the two together is 1 MiB.
const maxVector = 400_000

func tsvector(words []string) string {
	var vector strings.Builder
	for i, word := range words {
		if vector.Len() > maxVector {
			break
		}
		fmt.Fprintf(&vector, "'%s':%d ", word, i+1)
	}
	return vector.String()
}

func tsquery(phrases []phrase) string {
	all := make([]string, len(phrases))
	for i, p := range phrases {
		if all[i] = "'" + strings.Join(p.words, "' <-> '") + "'"; p.prefix {
			all[i] += ":*"
		}
	}
	return strings.Join(all, " & ")
}
