// Package pdf takes the text out of a PDF, for a worker that cannot pass the PDF itself on. It runs PDFium as
// WebAssembly, so a hostile file reaches no other file, and can be stopped and held to a limit of memory.
package pdf

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// The limits on reading one PDF.
const (
	timeLimit = 60 * time.Second
	// maxText, in bytes, is about the largest context that any model has.
	maxText = 4_000_000
	// maxMemory is 512 MiB, in WebAssembly's pages of 64 KiB.
	maxMemory = 8192
)

// maxReaders is how many PDFs are read at once.
const maxReaders = 2

// UnreadableError says what is wrong with a PDF, in words that go on from its name.
type UnreadableError string

func (e UnreadableError) Error() string { return string(e) }

// readers compiles PDFium when the first PDF comes, since that takes seconds and most servers never need it.
var readers = sync.OnceValues(func() (pdfium.Pool, error) {
	defer debug.FreeOSMemory() // compiling leaves hundreds of megabytes of garbage
	return webassembly.Init(webassembly.Config{
		MaxTotal: maxReaders,
		FSConfig: wazero.NewFSConfig(), // the default is the whole file system
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxMemory).
			WithCloseOnContextDone(true),
	})
})

type outcome struct {
	text string
	err  error
}

// recent holds outcomes by the hash of the PDF, since a client sends its whole history at every step.
var recent, _ = lru.New[[sha256.Size]byte, outcome](64) // it fails only for a size below one

// Text returns a PDF's text, with a heading above each page. If the fault is the PDF's, the error is an UnreadableError.
func Text(ctx context.Context, data []byte) (string, error) {
	key := sha256.Sum256(data)
	if known, ok := recent.Get(key); ok {
		return known.text, known.err
	}
	pool, err := readers()
	if err != nil {
		return "", fmt.Errorf("start PDFium: %w", err)
	}
	reader, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return "", fmt.Errorf("start PDFium: %w", err)
	}
	text, err := readInTime(ctx, reader, data)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	recent.Add(key, outcome{text, err})
	return text, err
}

// readInTime also ends the reader.
func readInTime(ctx context.Context, reader pdfium.Pdfium, data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	spare := context.AfterFunc(ctx, func() { _ = reader.Kill() })
	text, err := read(reader, data)
	if !spare() {
		return "", UnreadableError(fmt.Sprintf("could not be read within the limit of %.0f seconds", timeLimit.Seconds()))
	}
	_ = reader.Kill() // unlike Close, this needs nothing of a reader that has crashed
	return text, err
}

func read(reader pdfium.Pdfium, data []byte) (string, error) {
	const damaged = UnreadableError("is damaged, or needs more than the limit of 512 MiB to be read")
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) {
		return "", UnreadableError("needs a password")
	}
	if err != nil {
		return "", damaged
	}
	pages, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", damaged
	}

	var whole strings.Builder
	hasText := false
	for index := range pages.PageCount {
		page, err := reader.GetPageText(&requests.GetPageText{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}},
		})
		if err != nil {
			return "", damaged
		}
		text := strings.TrimSpace(strings.ReplaceAll(page.Text, "\r\n", "\n"))
		if text == "" {
			text = "(This page has no text. It may be a picture.)"
		} else {
			hasText = true
		}
		fmt.Fprintf(&whole, "[Page %d]\n%s\n\n", index+1, text)
		if whole.Len() > maxText {
			return "", UnreadableError(fmt.Sprintf("has more text than the limit of %d bytes", maxText))
		}
	}
	if !hasText {
		return "", UnreadableError("has no text, as is usual for a scan")
	}
	return strings.TrimSpace(whole.String()), nil
}
