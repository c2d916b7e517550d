// Package retryafter reads the header in which a server asks for a wait.
package retryafter

import (
	"net/http"
	"strconv"
	"time"
)

// Wait is what Retry-After says, as seconds or as a date. It is zero if there is no such header, or its time has passed.
func Wait(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
