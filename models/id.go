package models

import (
	"fmt"
	"time"

	"github.com/google/uuid"
)

// NewID returns a version 7 UUID and the time that it holds. Made inside Write, ids sort in the order of their commits.
func NewID() (string, time.Time) {
	id := uuid.Must(uuid.NewV7()) // fails only if crypto/rand does, which it never returns from
	return id.String(), time.Unix(id.Time().UnixTime()).UTC()
}

// IDAt sorts after every id made before t's millisecond, and before every other. So a range of times needs no index of
// its own.
func IDAt(t time.Time) string {
	milliseconds := max(0, t.UnixMilli())
	return fmt.Sprintf("%08x-%04x", milliseconds>>16, milliseconds&0xffff)
}
