package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"text/tabwriter"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

// proportionalMiB is the memory of some processes, with each shared page counted once. It needs Linux.
func proportionalMiB(pids ...int) (total float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/smaps_rollup")) // it may have ended meanwhile
		if match := regexp.MustCompile(`Pss: +(\d+) kB`).FindSubmatch(rollup); match != nil {
			kib, _ := strconv.Atoi(string(match[1]))
			total += float64(kib) / 1024
		}
	}
	return total
}

func filesBelow(dirs ...string) (files int) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
			files++
			return nil
		})
	}
	return files
}

// BenchmarkSoak prints what the server holds after each fifth of many jobs on a real CLI. Every column should stay flat.
func BenchmarkSoak(b *testing.B) {
	for worker, jobs := range map[string]int{"codex": 10_000, "claude": 2000} {
		b.Run(worker, func(b *testing.B) {
			cli := instantModel(b).CLI(worker)
			server, ours := startOurs(b, cli)
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintf(table,
				"\njobs on %s\tgoroutines\tdescriptors\tprocesses\ttemporary files\tthe CLI's files\tserver "+
					"MiB\tCLIs MiB\n", worker)
			for done, step := 0, 0; done <= jobs; done, step = done+jobs/5, jobs/5 {
				flood(b, ours, step)
				keptAlive.CloseIdleConnections()
				awaitQuiet()
				goroutines := regexp.MustCompile(`\ngo_goroutines (\d+)`).
					FindStringSubmatch(server.Do(server.OwnerToken, "GET", "/metrics", "").Body)[1]
				descriptors, err := (&process.Process{Pid: int32(server.PID())}).NumFDs()
				require.NoError(b, err)
				children := harness.Descendants(b, server.PID())
				fmt.Fprintf(table, "%d\t%s\t%d\t%d\t%d\t%d\t%.0f\t%.0f\n", done, goroutines, descriptors, len(children),
					filesBelow(cli.Env["TMPDIR"], filepath.Join(server.DataDir, "workers")),
					filesBelow(cli.Env["HOME"]), proportionalMiB(server.PID()), proportionalMiB(children...))
			}
			_ = table.Flush()
		})
	}
}
