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

// What one message may hold: as many pictures as any vendor takes, and about as many bytes as fit into a request.
const (
	MaxImages = 1500
	MaxBytes  = 24_000_000
)

// MediaTypes are the kinds of picture that both CLIs take.
var MediaTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Reader checks and counts the pictures of one message. Its errors need the field's name put in front.
type Reader struct{ images, bytes int }

// FromURL reads a data: URL.
func (r *Reader) FromURL(url string) (*turn.Image, error) {
	header, data, _ := strings.Cut(url, ",")
	header = strings.ToLower(header)
	if !strings.HasPrefix(header, "data:") || !strings.HasSuffix(header, ";base64") {
		return nil, refuse("the server fetches no URL, so send the picture itself, as data:image/png;base64 and its data")
	}
	return r.FromBase64(data)
}

// FromBase64 takes the picture's type from its bytes. Clients often label every picture a JPEG, and providers refuse
// a wrong label.
func (r *Reader) FromBase64(data string) (*turn.Image, error) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=\r\n"))
	if err != nil {
		return nil, refuse("the data is not base64")
	}
	r.images++
	r.bytes += len(decoded)
	if r.images > MaxImages || r.bytes > MaxBytes {
		return nil, refuse("the limit for one message is %d pictures and %d decoded bytes", MaxImages, MaxBytes)
	}
	mediaType := http.DetectContentType(decoded)
	if !slices.Contains(MediaTypes, mediaType) {
		return nil, refuse("the data is not a PNG, JPEG, GIF or WebP picture")
	}
	return &turn.Image{MediaType: mediaType, Data: base64.StdEncoding.EncodeToString(decoded)}, nil
}

func refuse(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_image", ": "+format+".", args...)
}
