package a2a

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/inbox/attachments"
)

func FuzzTakeFilesLeavesTheRestOfACall(f *testing.F) {
	f.Add(`{"id": 1, "params": {"message": {"parts": [{"text": "a"}, {"raw": "aGk=", "filename": "a"}, {"raw": "-_8"}]}}}`)
	f.Add(` {"params": {"message": {"parts": [{"file": {"bytes": "aG\/\n"}, "raw": ""}]}}, "id": "x"}`)
	f.Add(`{"params": {"message": {"parts": {"a": {"raw": "!"}}}}}`)
	f.Fuzz(func(t *testing.T, call string) {
		rest, files, _ := takeFiles([]byte(call))
		if !json.Valid([]byte(call)) || len(files) > attachments.MaxFiles {
			return
		}
		require.True(t, json.Valid(rest), "%s", rest)
		for _, path := range []string{"id", "params.message.parts.#", "params.message.parts.#.text"} {
			assert.Equal(t, gjson.Get(call, path).Raw, gjson.GetBytes(rest, path).Raw)
		}
	})
}
