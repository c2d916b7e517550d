package mail

import (
	"bytes"
	"cmp"
	"image"
	_ "image/gif" // the formats whose sizes tell a logo from a screenshot
	_ "image/jpeg"
	_ "image/png"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jhillyerd/enmime/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// File is an attachment of an incoming mail.
type File struct {
	Name, ContentType string
	Data              []byte
	// Damaged is set if Data may not be what was attached.
	Damaged bool
}

// A picture inside the text counts as a file if it is shown at least this large, in pixels. Logos, icons and banners are
// narrower or lower than that. One of unknown size counts from a number of bytes.
const (
	minPictureWidth  = 300
	minPictureHeight = 200
	minPictureBytes  = 50 << 10
)

// placement is how HTML shows a picture. A size of zero was not given.
type placement struct {
	width, height int
	// aside is set for a picture in a signature or a quote.
	aside bool
}

// filesOf picks the parts that the author meant the reader to have.
func filesOf(shown body) (files []File) {
	for _, part := range slices.Concat(shown.files, shown.embedded) {
		if isMeant(part, shown) {
			damaged := slices.ContainsFunc(part.Errors, func(fault *enmime.Error) bool {
				return fault.Severe || fault.Name == enmime.ErrorMalformedBase64 ||
					fault.Name == enmime.ErrorContentEncoding ||
					fault.Name == enmime.ErrorMalformedChildPart
			})
			files = append(files,
				File{Name: part.FileName, ContentType: part.ContentType, Data: part.Content, Damaged: damaged})
		}
	}
	return files
}

func isMeant(part *enmime.Part, shown body) bool {
	placed, inHTML := shown.pictures[part.ContentID]
	isEmbedded := slices.Contains(shown.embedded, part) || part.ContentID != ""
	switch {
	case part.ContentType == "application/pgp-keys": // Thunderbird adds the author's key by itself
		return false
	case strings.HasPrefix(part.ContentType, "message/"): // one that is shown inline is a quote
		return part.Disposition == "attachment"
	case inHTML, isEmbedded && part.Disposition != "attachment" && strings.HasPrefix(part.ContentType, "image/"):
		return !placed.aside && isLargePicture(part.Content, placed)
	default:
		return part.FileName != "" || !slices.Contains(shown.embedded, part)
	}
}

func isLargePicture(content []byte, placed placement) bool {
	own, _, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil || own.Width == 0 || own.Height == 0 {
		return len(content) >= minPictureBytes &&
			cmp.Or(placed.width, minPictureWidth) >= minPictureWidth &&
			cmp.Or(placed.height, minPictureHeight) >= minPictureHeight
	}
	// With one side given, the other keeps the picture's proportions.
	width := cmp.Or(placed.width, placed.height*own.Width/own.Height, own.Width)
	height := cmp.Or(placed.height, placed.width*own.Height/own.Width, own.Height)
	isPortrait := width >= minPictureHeight && height >= 2*minPictureHeight // as a telephone's screen is
	return width >= minPictureWidth && height >= minPictureHeight || isPortrait
}

// signatureName matches the class or id with which Gmail, Outlook, Apple Mail and Thunderbird mark a signature.
var signatureName = regexp.MustCompile(`(?i)\b(gmail_signature|moz-signature|AppleMailSignature|(x_)?signature)\b`)

// placePictures notes the embedded pictures below an HTML node.
func (b *body) placePictures(node *html.Node, aside bool) {
	for child := range node.ChildNodes() {
		value := func(name string) string {
			text, _ := attribute(child, name)
			return text
		}
		isQuote := child.DataAtom == atom.Blockquote && !indentStyle.MatchString(value("style"))
		setAside := aside || isQuote || signatureName.MatchString(value("class")+" "+value("id"))
		if escaped, embedded := strings.CutPrefix(value("src"), "cid:"); embedded && child.DataAtom == atom.Img {
			id, _ := url.PathUnescape(escaped)
			width, _ := strconv.Atoi(value("width")) // anything but a number of pixels says nothing
			height, _ := strconv.Atoi(value("height"))
			b.place(cmp.Or(id, escaped), placement{width: width, height: height, aside: setAside})
		}
		b.placePictures(child, setAside)
	}
}

// place keeps the first place of a picture that is shown more than once.
func (b *body) place(id string, placed placement) {
	if b.pictures == nil {
		b.pictures = map[string]placement{}
	}
	if _, known := b.pictures[id]; !known && id != "" {
		b.pictures[id] = placed
	}
}
