package harness

import (
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
)

// Descendants returns the ids of every process below one, after any others that are given.
func Descendants(tb testing.TB, root int, found ...int) []int {
	tb.Helper()
	all, err := process.Processes()
	require.NoError(tb, err)
	children := map[int][]int{}
	for _, p := range all {
		if parent, err := p.Ppid(); err == nil { // it may have ended meanwhile
			children[int(parent)] = append(children[int(parent)], int(p.Pid))
		}
	}
	for queue := children[root]; len(queue) > 0; queue = queue[1:] {
		found, queue = append(found, queue[0]), append(queue, children[queue[0]]...)
	}
	return found
}

// processesIn returns the ids of the processes that have this working folder.
func processesIn(tb testing.TB, folder string) (found []int) {
	tb.Helper()
	all, err := process.Processes()
	require.NoError(tb, err)
	for _, p := range all {
		if dir, err := p.Cwd(); err == nil && dir == folder { // it may have ended meanwhile
			found = append(found, int(p.Pid))
		}
	}
	return found
}
