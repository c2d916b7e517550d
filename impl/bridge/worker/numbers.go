package worker

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A CLI that reads JSON numbers as floats passes a long id on with other digits. This file keeps such numbers,
// which it calls long, away from it.

// HasLongNumber reports whether valid JSON holds a number that a float would change.
func HasLongNumber(document []byte) bool { return len(longNumbers(document)) > 0 }

// QuoteLongNumbers turns each long number in valid JSON into a string of the same digits.
func QuoteLongNumbers(document json.RawMessage) json.RawMessage {
	var quoted []byte
	copied := 0
	for _, number := range longNumbers(document) {
		quoted = append(quoted, document[copied:number.start]...)
		quoted = strconv.AppendQuote(quoted, string(document[number.start:number.end]))
		copied = number.end
	}
	return append(quoted, document[copied:]...)
}

type span struct{ start, end int }

func longNumbers(document []byte) (found []span) {
	inString := false
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == '-' || '0' <= c && c <= '9'):
			end := i + 1
			for end < len(document) && strings.IndexByte("0123456789.eE+-", document[end]) >= 0 {
				end++
			}
			if isLong(string(document[i:end])) {
				found = append(found, span{i, end})
			}
			i = end - 1
		}
	}
	return found
}

func isLong(number string) bool {
	value, err := strconv.ParseFloat(number, 64)
	return err != nil || significantDigits(number) != significantDigits(strconv.FormatFloat(value, 'e', -1, 64))
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "-0")
}

// schemaLists are the keywords whose value may be a list of schemas.
var schemaLists = []string{"allOf", "anyOf", "oneOf", "items", "prefixItems"}

// withoutLongNumbers drops the keywords of a schema that hold a long number, and keeps the order of the rest.
func withoutLongNumbers(schema gjson.Result) string {
	if !HasLongNumber([]byte(schema.Raw)) {
		return schema.Raw
	}
	var kept []string
	if schema.IsArray() {
		for _, element := range schema.Array() {
			kept = append(kept, withoutLongNumbers(element))
		}
		return "[" + strings.Join(kept, ",") + "]"
	}
	schema.ForEach(func(key, value gjson.Result) bool {
		holdsSchemas := value.IsObject() && key.Str != "const" || value.IsArray() && slices.Contains(schemaLists, key.Str)
		if schema.IsObject() && (holdsSchemas || !HasLongNumber([]byte(value.Raw))) {
			kept = append(kept, key.Raw+":"+withoutLongNumbers(value))
		}
		return true
	})
	return "{" + strings.Join(kept, ",") + "}"
}
