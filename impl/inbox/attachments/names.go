package attachments

import (
	"cmp"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/mail"
)

const (
	// maxName, in bytes, is within what file systems and mail headers take.
	maxName      = 200
	maxExtension = 20
	// maxType is the contract's limit, which A2A and mail do not keep to by themselves.
	maxType = 255
	anyType = "application/octet-stream"
)

// usualExtensions name a file that came without a name.
var usualExtensions = map[string]string{
	"application/pdf": ".pdf", "application/json": ".json", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif",
	"text/plain": ".txt", "text/csv": ".csv", "text/calendar": ".ics", "message/rfc822": ".eml",
}

// describe returns a name that is safe to save a file under, and a content type that is safe in a header.
func describe(file api.InboxFile) (name, contentType string) {
	name = cleanName(file.Name)
	claims := []string{file.ContentType, mime.TypeByExtension(path.Ext(name)), http.DetectContentType(file.Data)}
	for _, claimed := range claims {
		mediaType, parameters, err := mime.ParseMediaType(claimed)
		if err != nil || !strings.Contains(mediaType, "/") || len(claimed) > maxType {
			continue
		}
		contentType = mediaType
		// A charset that was only guessed could be wrong.
		if charset := parameters["charset"]; charset != "" && claimed == file.ContentType {
			contentType = mime.FormatMediaType(mediaType, map[string]string{"charset": charset})
		}
		return cmp.Or(name, "attachment"+usualExtensions[mediaType]), cmp.Or(contentType, anyType)
	}
	return cmp.Or(name, "attachment"), anyType
}

// cleanName drops folders, control characters, the marks that reverse text, and the dots that hide a file.
func cleanName(given string) string {
	name := mail.OneLine(strings.ToValidUTF8(given[strings.LastIndexAny(given, `/\`)+1:], "_"))
	name = strings.Trim(name, ". ")
	if len(name) <= maxName {
		return name
	}
	extension := path.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	return strings.TrimRight(strings.ToValidUTF8(name[:maxName-len(extension)], ""), ". ") + extension
}
