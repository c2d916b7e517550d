package process

import "golang.org/x/sys/unix"

// stateZombie is SZOMB in sys/proc.h.
const stateZombie = 5

func list() ([]entry, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(infos))
	for i := range infos {
		table[i] = entryOf(&infos[i])
	}
	return table, err
}

func lookUp(pid int) (entry, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, err
	}
	return entryOf(info), nil
}

func entryOf(info *unix.KinfoProc) entry {
	return entry{
		pid:     int(info.Proc.P_pid),
		parent:  int(info.Eproc.Ppid),
		started: info.Proc.P_starttime.Nano(),
		zombie:  info.Proc.P_stat == stateZombie,
	}
}

// environOf returns the arguments too: macOS keeps both in one NUL-separated block.
func environOf(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return block
}

// macOS cannot read another process's limits, so the environment alone carries the mark.
func stamp(int, uint64) {}

func stampOf(int) uint64 { return 0 }
