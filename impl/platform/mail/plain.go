package mail

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// typeParameters returns the parameters of a part's Content-Type, as the mail gives them.
func typeParameters(part *enmime.Part) map[string]string {
	_, parameters, _, _ := mediatype.Parse(part.Header.Get("Content-Type")) // a part that states no type has none
	return parameters
}

// webEncoding looks a charset up as browsers and mail programs do. They read ISO-8859-1 as Windows-1252, for example,
// because that is what such mail really holds. It returns nil for a charset that they do not support, such as UTF-7.
func webEncoding(label string) encoding.Encoding {
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return nil
	}
	return found
}

// keepCharsetUndecoded parses a Content-Type for enmime. It calls text UTF-8 if it is a file or if decodeText is going to
// decode it, so that enmime leaves its bytes alone.
func keepCharsetUndecoded(header string) (string, map[string]string, []string, error) {
	mediaType, parameters, invalid, err := mediatype.Parse(header)
	if err != nil {
		return mediaType, parameters, invalid, err
	}
	label, isNamed := parameters["charset"], parameters["name"] != ""
	if parameters != nil && (isNamed || label == "" || webEncoding(label) != nil) {
		parameters["charset"] = "utf-8"
	}
	return mediaType, parameters, invalid, nil
}

// decodeText returns a text part in UTF-8.
func decodeText(part *enmime.Part) string {
	label := typeParameters(part)["charset"]
	stated := webEncoding(label)
	if stated == nil || strings.EqualFold(label, "us-ascii") {
		stated = unicode.UTF8
		if !utf8.Valid(part.Content) {
			stated, _, _ = charset.DetermineEncoding(part.Content, "") // by an HTML meta element, or else Windows-1252
		}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(stated.NewDecoder()), part.Content) // decoders replace bad bytes
	return strings.ToValidUTF8(string(text), "\ufffd")
}

var (
	// picturePlaceholder is what Outlook, Gmail and Apple Mail write into plain text where the HTML has a picture.
	picturePlaceholder = regexp.MustCompile(`\[cid:[^\]\s]+\]|\[image: [^\]\n]{1,200}\]|\x{fffc}`)
	// These are OpenPGP's inline forms (RFC 9580).
	pgpSigned = regexp.MustCompile(
		`(?s)-----BEGIN PGP SIGNED MESSAGE-----\r?\n(?:Hash:[^\n]*\n)*\r?\n(.*?)` +
			`-----BEGIN PGP SIGNATURE-----.*?-----END PGP SIGNATURE-----`)
	pgpDashEscape = regexp.MustCompile(`(?m)^- `)
)

func readPlain(part *enmime.Part) body {
	text := decodeText(part)
	text = strings.ToValidUTF8(text[:min(len(text), utf8.UTFMax*maxText)], "")
	if parameters := typeParameters(part); strings.EqualFold(parameters["format"], "flowed") {
		text = unflow(text, strings.EqualFold(parameters["delsp"], "yes"))
	}
	if strings.HasPrefix(strings.TrimSpace(text), "-----BEGIN PGP MESSAGE-----") {
		return body{encrypted: true}
	}
	if at := pgpSigned.FindStringSubmatchIndex(text); at != nil && isBlank(text[:at[0]]) {
		text = pgpDashEscape.ReplaceAllString(text[at[2]:at[3]], "") + text[at[1]:]
	}
	return body{text: picturePlaceholder.ReplaceAllString(text, "")}
}

// unflow joins the lines that a mail program wrapped under format=flowed (RFC 3676). There a line that ends in a space
// goes on in the next. With deleteSpace, that space is not part of the text.
func unflow(text string, deleteSpace bool) string {
	const signatureSeparator = "-- "
	var out strings.Builder
	continued, previousDepth := false, 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		content := strings.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = strings.TrimPrefix(content, " ") // the sender adds one before any line that could be misread

		if continued && (depth != previousDepth || content == signatureSeparator) {
			out.WriteString("\n")
			continued = false
		}
		if !continued && depth > 0 {
			out.WriteString(strings.Repeat(">", depth) + " ")
		}
		continued = strings.HasSuffix(content, " ") && content != signatureSeparator
		if continued && deleteSpace {
			content = strings.TrimSuffix(content, " ")
		}
		out.WriteString(content)
		if !continued {
			out.WriteString("\n")
		}
		previousDepth = depth
	}
	return out.String()
}
