package dialect

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Content gathers the parts of one message or result. A part that cannot be carried becomes a note, and the
// Conversation refuses the request for it only if it is in the newest turn.
//
// Each field argument is the part's place in the request, such as "messages[2].content[0]".
type Content struct {
	Parts []turn.Part

	pictures picture.Reader
	// leftOut names the kinds of part that became notes, and refusal is the reason for the first.
	leftOut []string
	refusal error
}

// TextContent is content that is one piece of text.
func TextContent(text string) (content Content) {
	content.AddText(text)
	return content
}

// AddText leaves out empty text, so that "" and null, which SDKs use alike, make the same history.
func (c *Content) AddText(text string) {
	if text != "" {
		c.Parts = append(c.Parts, turn.Part{Text: text})
	}
}

// AddPictureURL adds a picture from a data: URL.
func (c *Content) AddPictureURL(field, url string) {
	image, err := c.pictures.FromURL(url)
	c.addPicture(field, image, err)
}

// AddPictureData adds a picture from its base64.
func (c *Content) AddPictureData(field, data string) {
	image, err := c.pictures.FromBase64(data)
	c.addPicture(field, image, err)
}

func (c *Content) addPicture(field string, image *turn.Image, err error) {
	if err != nil {
		c.LeaveOut("picture", At(err, "%s", field))
		return
	}
	c.Parts = append(c.Parts, turn.Part{Image: image})
}

// AddFile adds a PDF, a picture or a text file, which is given in base64 or as a data: URL. Its kind is taken from its
// bytes, since clients label files by their names or not at all.
func (c *Content) AddFile(field, name, data string) {
	refuse := func(reason string) {
		c.LeaveOut("file", problem.New(http.StatusBadRequest, "invalid_file", "%s: %s %s.", field, fileCalled(name), reason))
	}
	if _, after, isURL := strings.Cut(data, ";base64,"); isURL {
		data = after
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "=\r\n"))
	switch mediaType := http.DetectContentType(decoded); {
	case err != nil:
		refuse("is not in base64")
	case mediaType == "application/pdf":
		c.Parts = append(c.Parts, turn.Part{PDF: &turn.PDF{Name: name, Data: base64.StdEncoding.EncodeToString(decoded)}})
	case slices.Contains(picture.MediaTypes, mediaType):
		c.AddPictureData(field, data)
	default:
		text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), decoded)
		if err != nil || bytes.IndexByte(text, 0) >= 0 {
			refuse("is not a PDF, a picture, or text in UTF-8 or UTF-16")
			return
		}
		c.AddText(fmt.Sprintf("The text of %s:\n\n%s", fileCalled(name), text))
	}
}

func fileCalled(name string) string {
	if name == "" {
		return "the file"
	}
	return fmt.Sprintf("the file %.200q", name)
}

// AddRemoteFile stands for a file that is given by a URL or by an id at the vendor's.
func (c *Content) AddRemoteFile(field string) {
	c.LeaveOut("file", Unsupported("%s: the server fetches no URL and keeps no files, so send the file's own data.", field))
}

// AddUnknown stands for a part of a type that is not supported. The hint says which are.
func (c *Content) AddUnknown(field, kind, hint string) {
	c.LeaveOut(kind, Unsupported("%s.type: %.60q is not supported. %s", field, kind, hint))
}

// LeaveOut adds a note in place of a part of some kind, and keeps the refusal in case that is needed.
func (c *Content) LeaveOut(kind string, refusal error) {
	c.Parts = append(c.Parts, turn.LeftOut(kind))
	c.leftOut, c.refusal = append(c.leftOut, kind), cmp.Or(c.refusal, refusal)
}
