package journal_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

func announce(t *testing.T, db *models.DB, j *journal.Journal, count int) {
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) (err error) {
		for i := 0; err == nil && i < count; i++ {
			err = j.Announce(tx, "p", "", "tick", journal.Detail{})
		}
		return err
	}))
}

// drain reads to the end, and requires that the ids run on without a gap.
func drain(t *testing.T, reader *journal.Reader, last int64) int64 {
	for {
		events, _, err := reader.Next(t.Context())
		require.NoError(t, err)
		if len(events) == 0 {
			return last
		}
		for _, event := range events {
			last++
			require.Equal(t, last, event.ID)
		}
	}
}

func TestReadersAtEveryDistanceMissNothing(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	j := journal.New(db)
	var readers []*journal.Reader
	var cursors []int64
	total := int64(0)
	for round, burst := range []int{1, 255, 256, 257, 700, 3, 1000, 1} {
		reader, err := j.Follow(t.Context(), new(total/2))
		require.NoError(t, err)
		readers, cursors = append(readers, reader), append(cursors, total/2)
		announce(t, db, j, burst)
		total += int64(burst)
		for i := round % 2; i < len(readers); i += 2 {
			cursors[i] = drain(t, readers[i], cursors[i])
			require.Equal(t, total, cursors[i])
		}
	}
}

func TestReadersWhoAreUpToDateShareOneQuery(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	j := journal.New(db)
	readers := make([]*journal.Reader, 50)
	for i := range readers {
		var err error
		readers[i], err = j.Follow(t.Context(), nil)
		require.NoError(t, err)
	}
	queries := 0
	require.NoError(t, db.Read(t.Context()).Callback().Query().Register("count", func(*gorm.DB) { queries++ }))
	announce(t, db, j, 3)
	for _, reader := range readers {
		require.EqualValues(t, 3, drain(t, reader, 0))
	}
	assert.Equal(t, 1, queries)
}

func TestACursorOlderThanWhatIsKeptIsRefused(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	j := journal.New(db)
	slow, err := j.Follow(t.Context(), nil)
	require.NoError(t, err)
	announce(t, db, j, 1200)
	require.NoError(t, j.Prune(t.Context(), 100))

	_, _, err = slow.Next(t.Context())
	require.ErrorIs(t, err, journal.ErrCursorExpired)
	_, err = j.Follow(t.Context(), new(int64(1099)))
	require.ErrorIs(t, err, journal.ErrCursorExpired)
	for _, cursor := range []*int64{nil, new(int64(1100))} {
		reader, err := j.Follow(t.Context(), cursor)
		require.NoError(t, err)
		assert.EqualValues(t, 1200, drain(t, reader, 1100))
	}
}

func TestAnAuditPageEndsNearFourMegabytes(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	j, job := journal.New(db), &models.Job{ID: "j"}
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
		err := tx.Create(job).Error
		for _, megabytes := range []int{5, 1, 2, 2} {
			if err == nil {
				_, err = j.Record(tx, job, journal.Entry{
					Type: "t", Output: json.RawMessage(`"` + strings.Repeat("x", megabytes*1_000_000) + `"`),
				})
			}
		}
		return err
	}))
	pageSizes := func(payloads bool) (sizes []int) {
		for query := (journal.AuditQuery{JobID: "j", Limit: 100, Payloads: payloads}); ; {
			page, err := j.Audit(t.Context(), query)
			require.NoError(t, err)
			if sizes = append(sizes, len(page.Entries)); !page.More {
				return sizes
			}
			query.After = page.Entries[len(page.Entries)-1].ID
		}
	}
	assert.Equal(t, []int{1, 2, 1}, pageSizes(true))
	assert.Equal(t, []int{4}, pageSizes(false))
}
