package encoder

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

// lookInterval is how often the model's folder is looked at, since a command may change it while the server runs.
const lookInterval = 2 * time.Second

// Keeper holds the server's encoder, and follows changes to its folder. It is safe for concurrent use.
type Keeper struct {
	Installer Installer
	// Folder is the owner's own model, which takes the place of an installed one. It may be empty.
	Folder string
	Clock  *clock.Clock
	Log    *slog.Logger

	// loading is held while the folder is looked at and read.
	loading sync.Mutex
	// seen is what the folder looked like when it was last read.
	seen string

	mu     sync.Mutex
	status Status

	listeners []func()
}

// Status is what a Keeper has and does.
type Status struct {
	// Encoder is nil when there is none that works.
	Encoder *Encoder
	// LoadError says why the model in the folder is not used.
	LoadError error
	// Download is the one under way, or nil.
	Download *Download
	// DownloadError says why the last download failed.
	DownloadError error
}

// Download is how far a download has come, in bytes.
type Download struct {
	Name        string
	Done, Total int64
}

// Status never waits for a model to load.
func (k *Keeper) Status() Status {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.status
}

func (k *Keeper) update(change func(*Status)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.status)
}

// OnChange adds a listener that is called when the encoder has been replaced. Call it before the server starts.
func (k *Keeper) OnChange(listener func()) { k.listeners = append(k.listeners, listener) }

// Watch keeps the encoder up to date until ctx ends.
func (k *Keeper) Watch(ctx context.Context) {
	k.Refresh()
	for k.Clock.Sleep(ctx, lookInterval) {
		k.Refresh()
	}
}

// Refresh loads the model if its files have changed, which may take a second or two, and returns the status after that.
func (k *Keeper) Refresh() Status {
	k.loading.Lock()
	defer k.loading.Unlock()
	folder := cmp.Or(k.Folder, k.Installer.Folder())
	now := describe(folder)
	if now == "" && k.Folder != "" {
		now = "missing" // which is a fault only in a folder that the owner has named
	}
	if now == k.seen {
		return k.Status()
	}
	k.seen = now

	var loaded *Encoder
	var err error
	if now != "" {
		if loaded, err = Load(folder); err != nil {
			k.Log.Error("routing goes by words alone", "error", err)
		} else {
			k.Log.Info("loaded the encoder", "model", loaded.Name)
		}
		debug.FreeOSMemory() // reading leaves as much garbage as the model is large
	}
	k.update(func(s *Status) { s.Encoder, s.LoadError, s.DownloadError = loaded, err, nil })
	for _, listener := range k.listeners {
		listener()
	}
	return k.Status()
}

// describe returns a text that changes when a model's files do. It is empty if there are none.
func describe(folder string) (text string) {
	for _, name := range append([]string{receiptFile}, modelFiles...) {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			text += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text
}

// StartPull downloads a model in the background, until ctx ends. Its only error is ErrBusy.
func (k *Keeper) StartPull(ctx context.Context, source Source) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.status.Download != nil {
		return ErrBusy
	}
	after := func(done int64) *Download { return &Download{Name: source.Name, Done: done, Total: source.Size()} }
	k.status.Download, k.status.DownloadError = after(0), nil
	go func() {
		err := k.Installer.Pull(ctx, source, func(done int64) { k.update(func(s *Status) { s.Download = after(done) }) })
		if err != nil {
			k.Log.Warn("a download failed", "error", err)
		}
		k.Refresh()
		k.update(func(s *Status) { s.Download, s.DownloadError = nil, err })
	}()
	return nil
}
