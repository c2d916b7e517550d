// Package console serves the web console's files. Their source is in web, and `make console` builds it into dist.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Path is where the console is served.
const Path = "/console/"

// policy lets the page load and call nothing but this server, and run no script or style that is not one of its files.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed dist
var dist embed.FS

// WithPages serves the console's files in front of the API. They are the same for everyone, so they need no token.
func WithPages(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, inside := strings.CutPrefix(r.URL.Path, Path)
		switch reads := r.Method == http.MethodGet || r.Method == http.MethodHead; {
		case reads && inside:
			servePage(w, r, name)
		case reads && (r.URL.Path == "/" || r.URL.Path+"/" == Path):
			http.Redirect(w, r, Path, http.StatusFound)
		default:
			api.ServeHTTP(w, r)
		}
	})
}

func servePage(w http.ResponseWriter, r *http.Request, name string) {
	if !strings.HasPrefix(name, "assets/") { // the page itself routes every other path
		name = "index.html"
	}
	content, err := dist.ReadFile("dist/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%.16x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
