package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func list() ([]entry, error) {
	names, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var table []entry
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if e, err := lookUp(pid); err == nil {
				table = append(table, e)
			}
		}
	}
	return table, nil
}

func lookUp(pid int) (entry, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return entry{}, err
	}
	// The fields of proc_pid_stat(5), counted from the end of the name, which may hold anything.
	const state, parent, startTime = 0, 1, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime {
		return entry{}, fmt.Errorf("unexpected status of process %d", pid)
	}
	e := entry{pid: pid, zombie: fields[state] == "Z"}
	e.parent, _ = strconv.Atoi(fields[parent])
	e.started, _ = strconv.ParseInt(fields[startTime], 10, 64)
	return e, nil
}

func environOf(pid int) []byte {
	environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return environ
}

// stamp puts the mark in a second place, for daemons that clear their environment or write
// their title over it. The limit on file locks is inherited, and Linux does not enforce it.
func stamp(pid int, mark uint64) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		limit.Cur = mark
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil)
	}
}

func stampOf(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	return limit.Cur
}
