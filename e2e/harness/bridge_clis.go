//go:build integration

package harness

// withCLIs says whether the pinned CLIs may be run.
const withCLIs = true
