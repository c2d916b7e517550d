package codex

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

func TestTheAllowListApprovesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	list := worker.NewAllowList([]string{
		"Bash(go test:*)", "Bash(make lint)", "Bash(git * main)", "Read", "WebFetch(domain:example.com)",
	})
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
		assert.Equal(t, want, list.Approves(commandsIn(`/bin/bash -lc '`+script+`'`)), script)
	}
	assert.False(t, list.Approves(commandsIn(`python -c 'go test'`)))
	assert.False(t, worker.NewAllowList(nil).Approves(commandsIn(`/bin/bash -c ls`)))
	assert.True(t, worker.NewAllowList([]string{"Bash"}).Approves(commandsIn(`/bin/bash -c ls`)))
}

func FuzzTheAllowListApprovesOnlyPlainScripts(f *testing.F) {
	list := worker.NewAllowList([]string{"Bash(go test:*)"})
	for _, seed := range []string{
		"go test ./... && go test -v 2>&1", "go test {1..999999999}{1..999999999}", "go test $(ls) <(ls) `ls` $A >b",
	} {
		f.Add(seed)
	}
	beyondChaining := regexp.MustCompile("[`(<]|\\$\\w|>[^&]")
	f.Fuzz(func(t *testing.T, script string) {
		if list.Approves(commandsIn(`bash -c '`+script+`'`)) && !strings.ContainsAny(script, `'"\#`) {
			assert.NotRegexp(t, beyondChaining, script)
		}
	})
}
