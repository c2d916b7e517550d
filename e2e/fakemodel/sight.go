package fakemodel

import (
	"encoding/base64"
	"image"
	"image/png"
	"strings"

	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// ReadDigits is the fake model's eyesight: it matches each cell of a probe's picture against the font's digits.
func ReadDigits(dataURL string) (digits string) {
	_, data, _ := strings.Cut(dataURL, ",")
	seen, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		return err.Error()
	}
	const margin, zoom = 4, 10
	face := basicfont.Face7x13
	shows := func(cell int, digit rune) bool {
		box, mask, from, _, _ := face.Glyph(fixed.P(margin+cell*face.Advance, margin+face.Ascent), digit)
		for i := range box.Dx() * box.Dy() {
			at := image.Pt(i%box.Dx(), i/box.Dx())
			_, _, _, ink := mask.At(from.X+at.X, from.Y+at.Y).RGBA()
			light, _, _, _ := seen.At((box.Min.X+at.X)*zoom+zoom/2, (box.Min.Y+at.Y)*zoom+zoom/2).RGBA()
			if (ink > 0) != (light < 0x8000) {
				return false
			}
		}
		return true
	}
	for cell := range 8 {
		for _, digit := range "0123456789" {
			if shows(cell, digit) {
				digits += string(digit)
			}
		}
	}
	return digits
}
