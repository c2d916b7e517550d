package probe

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"

	scale "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

const (
	margin = 4
	zoom   = 10
)

// newCode has eight digits, and no leading zero for a model to drop.
func newCode() string { return fmt.Sprint(10_000_000 + rand.IntN(90_000_000)) }

// draw writes a code in large black digits on white.
func draw(code string) (*turn.Image, error) {
	face := basicfont.Face7x13
	small := image.NewGray(image.Rect(0, 0, len(code)*face.Advance+2*margin, face.Height+2*margin))
	scale.Draw(small, small.Rect, image.White, image.Point{}, scale.Src)
	(&font.Drawer{Dst: small, Src: image.Black, Face: face, Dot: fixed.P(margin, margin+face.Ascent)}).DrawString(code)

	large := image.NewGray(image.Rectangle{Max: small.Rect.Max.Mul(zoom)})
	scale.BiLinear.Scale(large, large.Rect, small, small.Rect, scale.Src, nil)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, large); err != nil {
		return nil, err
	}
	return &turn.Image{MediaType: "image/png", Data: base64.StdEncoding.EncodeToString(encoded.Bytes())}, nil
}
