package models

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// On a full disk even deleting fails, because it first has to be written to the write-ahead log. So a server keeps a
// reserve: a file beside the database that only takes up space. It gives that space up while it deletes, and at its start.
//
// Deleting frees pages inside the database, which does not shrink. To reuse them a write needs room for the log too, so
// part of the reserve is lent to the log. The database is kept from growing meanwhile, or it would use up the loan.

const (
	// maxReserve is the reserve's size, except on a small disk, where it is an eighth of that.
	maxReserve = 32 << 20
	// noPageLimit is the largest max_page_count that SQLite takes.
	noPageLimit = 4294967294
	// spaceInterval is how often the free space is looked at.
	spaceInterval = time.Second
)

// ErrDiskFull is why a database that answers reads is not ready.
var ErrDiskFull = errors.New("the database's disk is full or cannot be written")

// reserve is the state of a SQLite file's reserve.
type reserve struct {
	mu sync.Mutex
	// kept is set once KeepReserve has been called.
	kept bool
	// users counts the calls of UsingReserve that are under way.
	users int
	// tight says that the disk had little space at the last look, and full that it had too little for more data.
	tight, full bool
}

// diskSpace is in bytes.
type diskSpace struct {
	// available is what the disk has free, plus what the reserve holds.
	available int64
	held      int64
	// wanted is the reserve's whole size on this disk.
	wanted int64
}

func (d diskSpace) isAmple() bool { return d.available >= 2*d.wanted }

func reservePath(database string) string { return database + "-reserve" }

func measureDisk(database string) (diskSpace, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(filepath.Dir(database), &disk); err != nil {
		return diskSpace{}, err
	}
	block := int64(disk.Bsize) //nolint:unconvert // its type differs between systems
	space := diskSpace{wanted: min(maxReserve, int64(disk.Blocks)*block/8)}
	if info, err := os.Stat(reservePath(database)); err == nil {
		space.held = info.Size()
	}
	space.available = int64(disk.Bavail)*block + space.held
	return space, nil
}

// ReleaseReserve gives up the reserve of the SQLite file at path if its disk is nearly full, so that a server can start.
func ReleaseReserve(path string) error {
	space, err := measureDisk(path)
	if err != nil {
		return err
	}
	if space.isAmple() || space.held == 0 {
		return nil
	}
	return os.Remove(reservePath(path))
}

// KeepReserve sets the reserve aside, and adjusts it to the free space until ctx ends. It calls report whenever the disk
// becomes full or has room again. On PostgreSQL it returns at once.
func (db *DB) KeepReserve(ctx context.Context, report func(full bool)) {
	file, isFile := db.backend.(*sqlite)
	if !isFile {
		return
	}
	file.reserve.mu.Lock()
	file.reserve.kept = true
	file.reserve.mu.Unlock()
	wasFull := false
	for pause := time.Duration(0); sleep(ctx, pause); pause = spaceInterval {
		if full := file.adjustReserve(ctx); full != wasFull {
			report(full)
			wasFull = full
		}
	}
}

// UsingReserve runs writes that free space. If the disk is nearly full, they get the reserve's.
func (db *DB) UsingReserve(ctx context.Context, writes func() error) error {
	file, isFile := db.backend.(*sqlite)
	if !isFile {
		return writes()
	}
	ctx = context.WithoutCancel(ctx)
	file.reserve.mu.Lock()
	file.reserve.users++
	if space, err := measureDisk(file.path); err == nil && file.reserve.kept && !space.isAmple() {
		// Whatever fails here, the writes may still fit. If not, their own error says so.
		_ = resizeFile(reservePath(file.path), 0)
		_ = file.limitPages(ctx, noPageLimit)
		_ = file.emptyLog(ctx)
	}
	file.reserve.mu.Unlock()

	err := writes()

	file.reserve.mu.Lock()
	file.reserve.users--
	file.reserve.mu.Unlock()
	file.adjustReserve(ctx)
	return err
}

// adjustReserve gives the reserve the size that the disk allows, and reports whether the disk is full.
func (s *sqlite) adjustReserve(ctx context.Context) (full bool) {
	r := &s.reserve
	r.mu.Lock()
	defer r.mu.Unlock()
	space, err := measureDisk(s.path)
	if err != nil || !r.kept || r.users > 0 {
		return r.full
	}
	// After a failure here the disk is as it was, and the next call tries again.
	if space.isAmple() {
		if r.tight && s.limitPages(ctx, noPageLimit) == nil {
			r.tight = false
		}
		r.full = false
		if space.held != space.wanted {
			_ = resizeFile(reservePath(s.path), space.wanted)
		}
		return false
	}
	r.tight = true
	if full, err := s.shareTightSpace(ctx); err == nil {
		r.full = full
	} else if errors.Is(markDiskFault(err), ErrUnavailable) {
		r.full = true
	}
	return r.full
}

// shareTightSpace divides what is left of the disk between the reserve, the log and the database.
func (s *sqlite) shareTightSpace(ctx context.Context) (full bool, err error) {
	path := reservePath(s.path)
	if errors.Is(s.emptyLog(ctx), ErrUnavailable) { // the database has to grow to take what the log holds
		if err := resizeFile(path, 0); err != nil {
			return true, err
		}
		_ = s.emptyLog(ctx) // the reserve is taken back even if this fails too
	}
	space, err := measureDisk(s.path)
	if err != nil {
		return true, err
	}
	var pages, freePages, pageSize int64
	const query = "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
	if err := s.writer.QueryRowContext(ctx, query).Scan(&pages, &freePages, &pageSize); err != nil {
		return true, err
	}
	spare := max(0, space.available-space.wanted)
	reusable := freePages * pageSize
	// Even a full database gets a small loan, so that changes which need no new page, such as a revocation, can be made.
	loan := min(max(reusable, space.wanted/8), space.wanted/2)
	if err := s.limitPages(ctx, pages+spare/pageSize); err != nil {
		return true, err
	}
	if err := resizeFile(path, max(0, min(space.wanted, space.available)-loan)); err != nil {
		return true, err
	}
	return spare+reusable < space.wanted/16, nil
}

func (s *sqlite) limitPages(ctx context.Context, pages int64) error {
	_, err := s.writer.ExecContext(ctx, fmt.Sprint("PRAGMA max_page_count = ", pages))
	return err
}

// resizeFile makes a file take up so many bytes of its disk.
func resizeFile(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if size <= info.Size() {
		return file.Truncate(size)
	}
	if allocate(file, size) == nil {
		return nil
	}
	// The bytes are random, because a disk that compresses would give zeros no space.
	_, err = io.CopyN(file, rand.Reader, size-info.Size())
	return err
}

// checkWritable returns ErrDiskFull if the disk has no room for more data. A quota or a limit on file sizes does not show
// in the free space, so after a write has failed, this also tries one.
func (db *DB) checkWritable(ctx context.Context) error {
	file, isFile := db.backend.(*sqlite)
	if !isFile {
		return nil
	}
	if file.adjustReserve(ctx) {
		return ErrDiskFull
	}
	if !db.writeFailed.Load() {
		return nil
	}
	if err := db.Write(ctx, func(tx *Tx) error { return tx.RequestErasure(false) }); err != nil {
		return fmt.Errorf("%w: %w", ErrDiskFull, err)
	}
	db.writeFailed.Store(false)
	return nil
}
