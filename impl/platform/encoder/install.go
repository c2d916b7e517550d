package encoder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// stallLimit ends a download that has stopped moving. A slow one may take as long as it needs.
const stallLimit = 2 * time.Minute

var errStalled = errors.New("nothing came for two minutes")

// ErrBusy says that another download into the same data folder is under way.
var ErrBusy = errors.New("another download of an encoder is under way")

// Installer puts a model into a data folder. The model that was there stays until the new one is whole and has run.
type Installer struct {
	DataDir string
	// Hub is the address of Hugging Face, or of a mirror.
	Hub string
}

// Folder is where the installed model is.
func (in Installer) Folder() string { return filepath.Join(in.DataDir, "encoder") }

// Pull installs a model, and tells progress how many of its bytes have come. It fetches nothing if that model is
// already there and sound.
func (in Installer) Pull(ctx context.Context, source Source, progress func(done int64)) error {
	unlock, err := in.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if in.has(source) {
		return nil
	}
	partial, earlier := in.Folder()+".partial", in.Folder()+".earlier"
	removeLeftovers := func() error { return errors.Join(os.RemoveAll(partial), os.RemoveAll(earlier)) }
	if err := removeLeftovers(); err != nil {
		return err
	}
	defer removeLeftovers() //nolint:errcheck // the next pull tries again

	if err := in.assemble(ctx, source, partial, progress); err != nil {
		return fmt.Errorf("%s was not installed: %w", source.Name, err)
	}
	if err := os.Rename(in.Folder(), earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(partial, in.Folder())
}

// Remove deletes the installed model, if there is one.
func (in Installer) Remove() error {
	unlock, err := in.lock()
	if err != nil {
		return err
	}
	defer unlock()
	return os.RemoveAll(in.Folder())
}

func (in Installer) lock() (unlock func(), err error) {
	if err := os.MkdirAll(in.DataDir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(in.Folder() + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, ErrBusy)
	}
	return func() { _ = lock.Close() }, nil
}

func (in Installer) has(source Source) bool {
	var receipt Source
	found, err := folderSource(in.Folder())
	return err == nil && readJSON(in.Folder(), receiptFile, &receipt) == nil && receipt.Name == source.Name &&
		maps.Equal(found.Files, source.Files) && maps.Equal(receipt.Files, source.Files)
}

func (in Installer) assemble(ctx context.Context, source Source, folder string, progress func(done int64)) error {
	var done int64
	for _, name := range modelFiles {
		err := in.fetch(ctx, source, name, filepath.Join(folder, name), func(bytes int) {
			done += int64(bytes)
			progress(done)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	receipt, _ := json.Marshal(source) // it holds only text and numbers
	if err := os.WriteFile(filepath.Join(folder, receiptFile), receipt, 0o600); err != nil {
		return err
	}
	_, err := load(folder)
	return err
}

// fetch copies one file to the path to, and holds it to its size and checksum.
func (in Installer) fetch(ctx context.Context, source Source, name, to string, arrived func(bytes int)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errStalled) })
	defer stall.Stop()
	from, err := in.open(ctx, source, name)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer from.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	defer file.Close()

	want := source.Files[name]
	watcher := counter(func(bytes int) {
		stall.Reset(stallLimit)
		arrived(bytes)
	})
	got, err := copyAndHash(io.MultiWriter(file, watcher), io.LimitReader(from, want.Size+1))
	switch {
	case err != nil:
		return fmt.Errorf("it broke off after %d of %d bytes: %w", got.Size, want.Size, cmp.Or(context.Cause(ctx), err))
	case got.Size < want.Size:
		return fmt.Errorf("only %d of its %d bytes came", got.Size, want.Size)
	case got != want:
		return errors.New("what came does not have the pinned checksum, so it was damaged or changed on the way")
	}
	return file.Sync()
}

func (in Installer) open(ctx context.Context, source Source, name string) (io.ReadCloser, error) {
	if source.folder != "" {
		return os.Open(filepath.Join(source.folder, name))
	}
	address, err := url.JoinPath(in.Hub, source.Name, "resolve", source.Revision, name)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s could not be reached: %w", request.Host, failure.Err)
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s answered %s", request.Host, response.Status)
	}
	return response.Body, nil
}

// counter is a writer that only tells how much it is given.
type counter func(bytes int)

func (c counter) Write(data []byte) (int, error) {
	c(len(data))
	return len(data), nil
}
