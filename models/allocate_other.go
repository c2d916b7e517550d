//go:build !linux

package models

import (
	"errors"
	"os"
)

// allocate would grow a file without writing to it, which only Linux is asked to do.
func allocate(*os.File, int64) error { return errors.ErrUnsupported }
