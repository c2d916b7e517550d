//go:build !cgo

package models

// Without cgo the SQLite driver compiles and then fails at run time. This stops the build instead.
var _ = Switchboard_needs_cgo__install_a_C_compiler_and_set_CGO_ENABLED_to_1
