// Package picture checks the images in a request, whatever its dialect.
package picture

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// What one message may hold. The limit is not on the request, which would end any long session with screenshots.
const (
	MaxImages = 5
	MaxBytes  = 6_000_000
)

// MediaTypes are the kinds of picture that both CLIs take.
var MediaTypes = []string{"image/png", "image/jpeg", "image/webp"}

// Allowance checks and counts the pictures of one message. Its errors go on from the name of a field.
type Allowance struct{ images, bytes int }

// FromURL reads a data: URL.
func (a *Allowance) FromURL(url string) (*turn.Image, error) {
	header, data, _ := strings.Cut(url, ",")
	if header = strings.ToLower(header); !strings.HasPrefix(header, "data:") || !strings.HasSuffix(header, ";base64") {
		return nil, refuse("the server fetches no URL, so send the picture itself, as data:image/png;base64 and its data")
	}
	return a.FromBase64(data)
}

// FromBase64 believes the picture's own bytes about its type: clients often label every picture a JPEG, and providers
// refuse that.
func (a *Allowance) FromBase64(data string) (*turn.Image, error) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=\r\n"))
	if err != nil {
		return nil, refuse("the data is not base64")
	}
	if a.images, a.bytes = a.images+1, a.bytes+len(decoded); a.images > MaxImages || a.bytes > MaxBytes {
		return nil, refuse("the limit for one message is %d pictures and %d decoded bytes", MaxImages, MaxBytes)
	}
	mediaType := http.DetectContentType(decoded)
	if !slices.Contains(MediaTypes, mediaType) {
		return nil, refuse("the data is not a PNG, JPEG or WebP picture")
	}
	return &turn.Image{MediaType: mediaType, Data: base64.StdEncoding.EncodeToString(decoded)}, nil
}

func refuse(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_image", ": "+format+".", args...)
}
