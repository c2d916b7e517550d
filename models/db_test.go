package models_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

func insert(tx *models.Tx, key string) error {
	return tx.Create(&models.IdempotencyKey{Principal: "p", Operation: "o", Key: key}).Error
}

func openSQLite(t *testing.T) *models.DB {
	return modelstest.OpenAt(t, filepath.Join(t.TempDir(), "switchboard.db"))
}

func TestAFailedCallerLeavesItsGroupWhole(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	refused := errors.New("refused")
	var announced atomic.Int32
	var callers sync.WaitGroup
	outcomes := make([]error, 300)
	for n := range outcomes {
		callers.Go(func() {
			outcomes[n] = db.Write(t.Context(), func(tx *models.Tx) error {
				tx.AfterCommit(func() { announced.Add(1) })
				switch err := insert(tx, strconv.Itoa(n)); {
				case err != nil || n%4 == 0:
					return err
				case n%4 == 1:
					return refused
				case n%4 == 2:
					return insert(tx, strconv.Itoa(n))
				default:
					panic("a fault in one caller")
				}
			})
		})
	}
	callers.Wait()
	for four := range slices.Chunk(outcomes, 4) {
		require.NoError(t, four[0])
		require.ErrorIs(t, four[1], refused)
		require.ErrorIs(t, four[2], gorm.ErrDuplicatedKey)
		require.ErrorContains(t, four[3], "a fault in one caller")
	}

	var kept []int
	require.NoError(t, db.Read(t.Context()).Model(&models.IdempotencyKey{}).Pluck("key", &kept).Error)
	require.Len(t, kept, 75)
	for _, n := range kept {
		assert.Zero(t, n%4)
	}
	assert.EqualValues(t, 75, announced.Load())
}

func TestWritesAreFlushedToDisk(t *testing.T) {
	t.Parallel()
	var synchronous int
	require.NoError(t, openSQLite(t).Write(t.Context(), func(tx *models.Tx) error {
		return tx.Raw("PRAGMA synchronous").Scan(&synchronous).Error
	}))
	assert.Equal(t, 2, synchronous, "FULL")
}

func TestAFullDiskFailsTheWriteAndNotTheDatabase(t *testing.T) {
	t.Parallel()
	db := openSQLite(t)
	limit := func(pages int) {
		require.NoError(t,
			db.Write(t.Context(), func(tx *models.Tx) error {
				return tx.Exec(fmt.Sprintf("PRAGMA max_page_count = %d", pages)).Error
			}))
	}
	large := func(tx *models.Tx) error { return insert(tx, string(make([]byte, 1<<20))) }

	limit(1)
	require.ErrorIs(t, db.Write(t.Context(), large), models.ErrUnavailable)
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
