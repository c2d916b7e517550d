package models_test

import (
	"crypto/rand"
	"fmt"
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

// PostgreSQL's own phrase search forgets a word's positions after 256 uses, and all positions after 16,383 words.
func TestWordsAndPhrasesAreFoundAnywhereInALongMessage(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	var distinct strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&distinct, "word%06d ", i)
	}
	for _, start := range []string{strings.Repeat("the cat ", 280), strings.Repeat("a ", 20_000), distinct.String()} {
		m := models.InboxMessage{ID: rand.Text(), Body: start + "cancel the contract zebra"}
		require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error { return tx.Create(&m).Error }))
		require.NoError(t, db.IndexMessages(t.Context()))
		require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
			return tx.IndexResponse(m, models.InboxResponse{Body: "We keep the deposit."})
		}))
		for typed, want := range map[string]int64{
			`"cancel the contract"`: 1, "zebra": 1, "zeb*": 1, `"keep the deposit"`: 1,
			`"contract the cancel"`: 0, "zeb": 0, "ebra*": 0, "absent": 0,
		} {
			query, seq := models.SearchMessages(db.Read(t.Context()), typed)
			var found int64
			require.NoError(t, query.Where(seq+" = ?", m.Seq).Count(&found).Error)
			assert.Equal(t, want, found, "%s after %.20s", typed, start)
		}
	}
}

func TestASearchTakesWordFormsIdsAndSenders(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	m := models.InboxMessage{
		ID: "msg_X7k2", ThreadID: "order-1042", Principal: "acme_bot", Body: "Charged for shipping under two policies; card",
	}
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error { return tx.Create(&m).Error }))
	require.NoError(t, db.IndexMessages(t.Context()))
	for typed, want := range map[string]int64{
		"charge": 1, "CHARGING ship": 1, "policy shipped": 1, "cards": 1, "msg_X7k2": 1,
		"order-1042": 1, "acme_bot charges": 1,
		`"charge"`: 0, "car": 0, "charge refund": 0, "msg_other": 0,
	} {
		query, _ := models.SearchMessages(db.Read(t.Context()), typed)
		var found int64
		require.NoError(t, query.Count(&found).Error)
		assert.Equal(t, want, found, typed)
	}
}
