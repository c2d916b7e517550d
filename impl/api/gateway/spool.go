package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

const (
	// spoolMemory is how many bytes of large bodies are in memory at once. Decoding one takes several times its size.
	// It must be at least the largest maxBodyBytes of an operation that carries files.
	spoolMemory = 32 << 20
	// These bound the large bodies that are on disk at once. Any more are left unread until there is room.
	spooledInAll     = 64
	spooledPerCaller = 4
	// slowestUpload is the speed, in bytes a second, at which a large body never runs out of time.
	slowestUpload = 64 << 10
)

// spool receives large bodies into files, and lets a few at a time into memory. So a slow client holds no memory, and a
// small request waits for no large one.
type spool struct {
	folder         string
	memory, onDisk *semaphore.Weighted

	mu      sync.Mutex
	callers map[string]*uploader
}

// uploader is a principal that has large bodies under way.
type uploader struct {
	onDisk   *semaphore.Weighted
	requests int
}

func newSpool(folder string) *spool {
	return &spool{
		folder: folder, callers: map[string]*uploader{},
		memory: semaphore.NewWeighted(spoolMemory), onDisk: semaphore.NewWeighted(spooledInAll),
	}
}

// take returns a whole body, of which the start may have been read already.
func (s *spool) take(ctx context.Context, start []byte, rest *timedBody) (*heldBody, error) {
	rest.stopClock() // the wait for room is not the client's fault
	caller, forget := s.uploader(access.Caller(ctx).ID)
	defer forget()
	for _, room := range []*semaphore.Weighted{caller.onDisk, s.onDisk} {
		if err := room.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer room.Release(1)
	}

	file, err := os.CreateTemp(s.folder, "upload-")
	if err != nil {
		return nil, noRoom(err)
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil { // the open file lives on, and a crash leaves nothing behind
		return nil, noRoom(err)
	}
	rest.earnedPerByte = time.Second / slowestUpload
	rest.startClock()
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(start), rest))
	if err != nil {
		return nil, noRoom(err)
	}
	rest.stopClock()

	if err := s.memory.Acquire(ctx, size); err != nil {
		return nil, err
	}
	held := &heldBody{data: make([]byte, size), leave: func() { s.memory.Release(size) }}
	if _, err := file.ReadAt(held.data, 0); err != nil {
		held.release()
		return nil, err
	}
	return held, nil
}

func (s *spool) uploader(id string) (caller *uploader, forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.callers[id] == nil {
		s.callers[id] = &uploader{onDisk: semaphore.NewWeighted(spooledPerCaller)}
	}
	caller = s.callers[id]
	caller.requests++
	return caller, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if caller.requests--; caller.requests == 0 {
			delete(s.callers, id)
		}
	}
}

// noRoom explains a failure of the disk, and passes on one that is the client's.
func noRoom(err error) error {
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		return refusal
	}
	return &problem.Error{
		Status: http.StatusServiceUnavailable, Code: "disk_unavailable", RetryAfter: time.Minute, Cause: err,
		Message: "The server has no room for a large request now. Try again later.",
	}
}
