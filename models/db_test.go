package models_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

func insert(tx *models.Tx, key string) error {
	return tx.Create(&models.IdempotencyKey{Principal: "p", Operation: "o", Key: key}).Error
}

func TestAFailedCallerLeavesItsGroupWhole(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	refused := errors.New("refused")
	var announced atomic.Int32
	var callers sync.WaitGroup
	for n := range 300 {
		callers.Go(func() {
			err := db.Write(t.Context(), func(tx *models.Tx) error {
				tx.AfterCommit(func() { announced.Add(1) })
				if err := insert(tx, strconv.Itoa(n)); err != nil || n%3 == 0 {
					return err
				}
				if n%3 == 1 {
					return refused
				}
				panic("a fault in one caller")
			})
			switch n % 3 {
			case 0:
				assert.NoError(t, err)
			case 1:
				assert.ErrorIs(t, err, refused)
			default:
				assert.ErrorContains(t, err, "a fault in one caller")
			}
		})
	}
	callers.Wait()

	var kept []int
	require.NoError(t, db.Read(t.Context()).Model(&models.IdempotencyKey{}).Pluck("key", &kept).Error)
	require.Len(t, kept, 100)
	for _, n := range kept {
		assert.Zero(t, n%3)
	}
	assert.EqualValues(t, 100, announced.Load())
}

func TestWritesAreFlushedToDisk(t *testing.T) {
	t.Parallel()
	var synchronous int
	require.NoError(t, modelstest.Open(t).Write(t.Context(), func(tx *models.Tx) error {
		return tx.Raw("PRAGMA synchronous").Scan(&synchronous).Error
	}))
	assert.Equal(t, 2, synchronous, "FULL")
}

func TestAFullDiskFailsTheWriteAndNotTheDatabase(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	limit := func(pages int) {
		_, err := db.WritePool().ExecContext(t.Context(), fmt.Sprintf("PRAGMA max_page_count = %d", pages))
		require.NoError(t, err)
	}
	large := func(tx *models.Tx) error { return insert(tx, string(make([]byte, 1<<20))) }

	limit(1)
	require.ErrorContains(t, db.Write(t.Context(), large), "full")
	limit(1 << 20)
	require.NoError(t, db.Write(t.Context(), large))
}

func TestOpen(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "odd ?#%20 name")
	require.NoError(t, os.Mkdir(folder, 0o700))
	path := filepath.Join(folder, "switchboard.db")
	db, err := models.Open(t.Context(), path)
	require.NoError(t, err)
	require.FileExists(t, path)

	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
		return tx.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)").Error
	}))
	require.NoError(t, db.Close())
	require.ErrorIs(t, db.Write(t.Context(), func(*models.Tx) error { return nil }), models.ErrClosed)

	_, err = models.Open(t.Context(), path)
	require.ErrorContains(t, err, "run a newer Switchboard")
}
