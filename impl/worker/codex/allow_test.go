package codex

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheAllowListApprovesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	list := newAllowList([]string{"Bash(go test:*)", "Bash(make lint)", "Bash(git * main)", "Read", "WebFetch(domain:example.com)"})
	for script, want := range map[string]bool{
		`go test`:                         true,
		`go test ./... -run "A B" 2>&1`:   true,
		`make lint && go test ./...`:      true,
		`git checkout main`:               true,
		`go testify`:                      false,
		`make lint clean`:                 false,
		`go test; rm -r x`:                false,
		"go test\nrm -r x":                false,
		`go test | sh`:                    false,
		`go test $(rm -r x)`:              false,
		"go test `rm -r x`":               false,
		`go test "$HOME"`:                 false,
		`go test > notes.txt`:             false,
		`GOFLAGS=-exec=rm go test`:        false,
		`go test &`:                       false,
		`(go test)`:                       false,
		`go test "`:                       false,
		`Read`:                            false,
		``:                                false,
		`for f in a; do go test; done`:    false,
		`go test ./... || git reset main`: true,
	} {
		assert.Equal(t, want, list.approves(`/bin/bash -lc '`+script+`'`), script)
	}
	assert.False(t, list.approves(`python -c 'go test'`))
	assert.False(t, newAllowList(nil).approves(`/bin/bash -c ls`))
	assert.True(t, newAllowList([]string{"Bash"}).approves(`/bin/bash -c ls`))
}
