package models_test

import (
	"crypto/rand"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

// Nothing typed is an error, and a message is found by its own subject.
func FuzzSearch(f *testing.F) {
	for _, typed := range []string{
		`crème* "a b" OR -c NEAR/2 (d`, "日本語 ภาษา", `it's \ 'x':* & !y <-> z`, "\x00 \u0301 İß", `"`,
	} {
		f.Add(typed)
	}
	db := modelstest.Open(f)
	f.Fuzz(func(t *testing.T, typed string) {
		if len(typed) > 500 {
			return
		}
		m := models.InboxMessage{ID: rand.Text(), Subject: typed}
		require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error { return tx.Create(&m).Error }))
		require.NoError(t, db.IndexMessages(t.Context()))
		query, seq := models.SearchMessages(db.Read(t.Context()), typed)
		var found int64
		require.NoError(t, query.Where(seq+" = ?", m.Seq).Count(&found).Error)
		if strings.ContainsFunc(typed, unicode.IsLetter) {
			assert.EqualValues(t, 1, found)
		}
	})
}
