package claude

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// The CLI shrinks a picture to these limits, but only in the newest user message. Elsewhere it refuses or drops one
// that is too large.
const (
	maxPictureSide = 2000
	// maxPictureData counts characters of base64.
	maxPictureData = 5_000_000
)

// maxDecodedPixels bounds the memory that shrinking one picture takes.
const maxDecodedPixels = 64_000_000

// shrunk holds recent work by the hash of the original, since a client sends its whole history at every step.
var shrunk, _ = lru.New[digest, *turn.Image](16) // it fails only for a size below one

// fitPictures returns the messages with each picture within the limits, except those that the CLI will shrink itself.
func fitPictures(messages []turn.Message) ([]turn.Message, error) {
	return turn.ConvertAttachments(messages, func(message int, part turn.Part) (_ turn.Part, err error) {
		leftToCLI := message == len(messages)-1 && messages[message].Role == turn.RoleUser
		if part.Image != nil && !leftToCLI {
			part.Image, err = fitPicture(part.Image)
		}
		return part, err
	})
}

func fitPicture(picture *turn.Image) (*turn.Image, error) {
	size, _, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(picture.Data)))
	// The provider may be able to read what we cannot, so such a picture is judged by its length alone.
	fits := err != nil || max(size.Width, size.Height) <= maxPictureSide
	if fits && len(picture.Data) <= maxPictureData {
		return picture, nil
	}
	if size.Width*size.Height > maxDecodedPixels {
		return nil, unusablePicture("has %d by %d pixels, and the limit is %d in all",
			size.Width, size.Height, maxDecodedPixels)
	}
	key := digest(sha256.Sum256([]byte(picture.Data)))
	if fitted, known := shrunk.Get(key); known {
		return fitted, nil
	}
	original, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(picture.Data)))
	if err != nil {
		return nil, unusablePicture("cannot be read: %v", err)
	}
	fitted := shrink(original, picture.MediaType == "image/png")
	shrunk.Add(key, fitted)
	return fitted, nil
}

// shrink keeps a PNG lossless if that fits, since it is often a screenshot of text.
func shrink(original image.Image, tryPNG bool) *turn.Image {
	width, height := original.Bounds().Dx(), original.Bounds().Dy()
	longest := max(width, height)
	for side := min(longest, maxPictureSide); ; side = side * 3 / 4 {
		scaled := image.NewRGBA(image.Rect(0, 0, max(1, width*side/longest), max(1, height*side/longest)))
		draw.BiLinear.Scale(scaled, scaled.Bounds(), original, original.Bounds(), draw.Src, nil)

		// Neither encoder can fail on a picture of this size in memory.
		var encoded bytes.Buffer
		if tryPNG {
			_ = png.Encode(&encoded, scaled)
			if base64.StdEncoding.EncodedLen(encoded.Len()) <= maxPictureData {
				return &turn.Image{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString(encoded.Bytes())}
			}
			encoded.Reset()
		}
		_ = jpeg.Encode(&encoded, onWhite(scaled), &jpeg.Options{Quality: 85})
		if base64.StdEncoding.EncodedLen(encoded.Len()) <= maxPictureData {
			return &turn.Image{MediaType: "image/jpeg", Data: base64.StdEncoding.EncodeToString(encoded.Bytes())}
		}
	}
}

// onWhite fills what is transparent, which would be black in a JPEG.
func onWhite(picture image.Image) image.Image {
	filled := image.NewRGBA(picture.Bounds())
	draw.Draw(filled, filled.Bounds(), image.White, image.Point{}, draw.Src)
	draw.Draw(filled, filled.Bounds(), picture, image.Point{}, draw.Over)
	return filled
}

func unusablePicture(format string, args ...any) error {
	return &turn.Failure{
		Code:    turn.FailRejected,
		Message: "A picture in the conversation " + fmt.Sprintf(format, args...) + ". Send another in its place.",
	}
}
