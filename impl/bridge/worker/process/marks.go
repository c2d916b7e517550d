package process

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"time"
)

// Every CLI is given a number, its mark, which all that it starts inherits. Neither a process
// group nor the process tree would do: Claude Code runs each command in a session of its own,
// and a daemon leaves the tree.
const (
	markVariable = "STARTED_BY_SWITCHBOARD"
	// A mark is this bit, 38 random bits that name the supervisor, and a serial number.
	markFloor  = uint64(1) << 62
	serialSpan = uint64(1) << 24

	// sweepTimeout gives up on a process that cannot be killed, such as one stuck in the kernel.
	sweepTimeout = 10 * time.Second
	sweepPause   = 2 * time.Millisecond
)

// marks is a range of marks: that of one CLI, or those of all the CLIs of one supervisor.
type marks struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	// Since is when the server started, in the system's own unit. No older process is looked at.
	Since int64 `json:"since"`
}

// entry is one row of the system's process table.
type entry struct {
	pid, parent int
	started     int64
	zombie      bool
}

// newFamily returns the range of marks for the CLIs of one supervisor.
func newFamily() (marks, error) {
	self, err := lookUp(os.Getpid())
	if err != nil {
		return marks{}, fmt.Errorf("read the process table: %w", err)
	}
	first := markFloor + rand.Uint64N(markFloor/serialSpan)*serialSpan
	return marks{First: first, Last: first + serialSpan - 1, Since: self.started}, nil
}

func (m marks) member(serial uint64) marks {
	mark := m.First + serial%serialSpan
	return marks{First: mark, Last: mark, Since: m.Since}
}

func (m marks) valid() bool { return m.First >= markFloor && m.Last-m.First < serialSpan }

func (m marks) has(mark uint64) bool { return m.First <= mark && mark <= m.Last }

// sweep kills the marked processes and their descendants, and returns once they are gone.
func (m marks) sweep() error {
	for deadline := time.Now().Add(sweepTimeout); time.Now().Before(deadline); time.Sleep(sweepPause) {
		pids, err := m.find()
		if err != nil {
			return err
		}
		signalled := false
		for _, pid := range pids {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				signalled = true
			}
		}
		if !signalled {
			return nil
		}
	}
	return fmt.Errorf("some processes were still running %s after they were killed", sweepTimeout)
}

func (m marks) find() ([]int, error) {
	table, err := list()
	if err != nil {
		return nil, fmt.Errorf("read the process table: %w", err)
	}
	var found []int
	unmarked := map[int][]int{} // by parent
	for _, e := range table {
		switch {
		case e.zombie || e.started < m.Since:
		case m.has(stampOf(e.pid)) || m.has(markIn(environOf(e.pid))):
			found = append(found, e.pid)
		default:
			unmarked[e.parent] = append(unmarked[e.parent], e.pid)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, unmarked[found[i]]...)
	}
	return found, nil
}

// markIn reads the mark from NUL-separated variables. It is zero when there is none.
func markIn(environ []byte) uint64 {
	for variable := range bytes.SplitSeq(environ, []byte{0}) {
		if value, ok := bytes.CutPrefix(variable, []byte(markVariable+"=")); ok {
			mark, _ := strconv.ParseUint(string(value), 10, 64)
			return mark
		}
	}
	return 0
}
