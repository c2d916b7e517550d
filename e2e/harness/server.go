// Package harness runs the real switchboard command for black-box tests, and holds every response to the contract.
package harness

import (
	"bufio"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/impl/cli"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/server"
	"github.com/switchboard/switchboard/models/modelstest"
)

// Patience is how long a test waits for what should happen at once. It is long so that a busy machine fails nothing.
const Patience = 90 * time.Second

// Main is a test package's TestMain. Started with a subcommand, the test binary is the switchboard command,
// so the server under test is built with the same flags, such as -race, and is never stale.
func Main(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(Command())
	}
	os.Exit(m.Run())
}

// Command is the switchboard command, with the scripted worker among its workers.
func Command() int { return cli.Main(server.Options{NewWorker: scriptedIfNamed}) }

// Config is the config file's keys, at any depth.
type Config = map[string]any

// Server is a Switchboard with its own data folder. As a process, it has its own HOME too, and a PATH that holds no CLI.
type Server struct {
	URL        string
	DataDir    string
	OwnerToken string
	// Config and Env take effect at the next Restart.
	Config Config
	Env    []string
	// Database is a PostgreSQL URL, or empty for SQLite. It starts as modelstest chooses.
	Database string
	// Binary is the command's path. It starts as the test binary's.
	Binary string
	// Reference is a second contract to hold responses to.
	Reference *Contract
	// Clock makes the server run in the test's own process, and is its time. It is nil for a process.
	Clock *clock.Clock

	tb      testing.TB
	folder  string
	listen  string
	process *exec.Cmd
	// terminate asks the server to stop gracefully. It is nil while no server runs.
	terminate func()
	exited    chan error
	// died is set once a run has ended other than by a clean exit.
	died bool
}

// New returns a server that has not been started. It is stopped when the test ends.
func New(tb testing.TB, config Config) *Server {
	tb.Helper()
	folder := Workspace(tb)
	s := &Server{tb: tb, folder: folder, Config: config, DataDir: filepath.Join(folder, "data"), listen: "127.0.0.1:0"}
	var err error
	s.Binary, err = os.Executable()
	require.NoError(tb, err)
	s.Env = []string{"HOME=" + tb.TempDir(), "PATH=" + systemPrograms(tb), "GORACE=atexit_sleep_ms=0"}
	if _, measuring := tb.(*testing.B); !measuring {
		s.Env = append(s.Env, "GOGC=400", "GOMEMLIMIT=512MiB") // saves a quarter of the server's time
	}
	if modelstest.OnPostgres(tb) {
		s.Database = modelstest.MigratedPostgresURL(tb)
	}
	tb.Cleanup(func() {
		s.Stop()
		if s.died {
			// Its watchdog runs in its folder, and exits once the CLIs have gone. Until then they may write to the test's folders.
			Eventually(tb, "the watchdog has exited", func() bool { return len(processesIn(tb, folder)) == 0 })
		}
		assert.NotContains(tb, s.Log(), modelstest.Password)
		assert.NotContains(tb, s.Log(), "DATA RACE")
		if tb.Failed() {
			log := s.Log()
			tb.Logf("the end of the server's log:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return s
}

// Start returns a server that runs as a process of its own.
func Start(tb testing.TB, config Config) *Server {
	tb.Helper()
	s := New(tb, config)
	s.Restart()
	return s
}

// systemPrograms returns a folder of links to what an agent's shell needs. The machine's own PATH may hold a CLI.
func systemPrograms(tb testing.TB) string {
	folder := tb.TempDir()
	for name := range strings.FieldsSeq("sh bash env cat ls mkdir rm sleep touch grep sed uname dirname git setsid") {
		if path, err := exec.LookPath(name); err == nil {
			require.NoError(tb, os.Symlink(path, filepath.Join(folder, name)))
		}
	}
	return folder
}

// Command is the switchboard command with the server's environment.
func (s *Server) Command(args ...string) *exec.Cmd {
	command := exec.Command(s.Binary, args...)
	command.Env, command.Dir = s.Env, s.folder
	return command
}

// Restart stops the server if it is running, and starts it on the same folder and address.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	config := Config{"database": s.Database}
	maps.Copy(config, s.Config)
	text, err := yaml.Marshal(config)
	require.NoError(s.tb, err)
	require.NoError(s.tb, os.WriteFile(filepath.Join(s.folder, "config.yaml"), text, 0o600))

	pipe, printed, err := os.Pipe()
	require.NoError(s.tb, err)
	if s.Clock != nil {
		s.runInProcess(s.appendTo("log"), printed)
	} else {
		s.runProcess(s.appendTo("log"), printed)
	}
	banner := s.appendTo("banner")
	output := bufio.NewReader(io.TeeReader(pipe, banner))
	first, err := output.ReadString('\n')
	go func() {
		defer banner.Close()
		defer pipe.Close()
		_, _ = io.Copy(io.Discard, output)
	}()
	require.NoError(s.tb, err, "the server did not start")

	s.URL = strings.TrimSpace(first[strings.LastIndex(first, " "):])
	_, s.listen, _ = strings.Cut(s.URL, "://")
	token, err := os.ReadFile(filepath.Join(s.DataDir, "owner.token"))
	require.NoError(s.tb, err)
	s.OwnerToken = strings.TrimSpace(string(token))
}

// runProcess starts the command in a process group of its own, as a shell does.
func (s *Server) runProcess(log, banner *os.File) {
	defer log.Close()
	defer banner.Close()
	process := s.Command("serve", "--config", "config.yaml", "--data-dir", s.DataDir, "--listen", s.listen)
	process.Stdout, process.Stderr = banner, log
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(s.tb, process.Start())
	exited := make(chan error, 1)
	go func() { exited <- process.Wait() }()
	s.process, s.exited = process, exited
	s.terminate = func() { _ = process.Process.Signal(syscall.SIGTERM) } // it may have exited by itself
}

// getenv reads Env, in which a later entry wins.
func (s *Server) getenv(name string) (value string) {
	for _, variable := range s.Env {
		if rest, found := strings.CutPrefix(variable, name+"="); found {
			value = rest
		}
	}
	return value
}

func (s *Server) appendTo(name string) *os.File {
	file, err := os.OpenFile(filepath.Join(s.folder, name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(s.tb, err)
	return file
}

// Stop ends the server gracefully, and checks that it exits cleanly.
func (s *Server) Stop() {
	s.tb.Helper()
	if s.terminate != nil {
		s.terminate()
		assert.NoError(s.tb, s.Wait(), "the server's exit")
	}
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	s.tb.Helper()
	require.NotNil(s.tb, s.process, "only a server from Start can be killed")
	require.NoError(s.tb, s.process.Process.Kill())
	require.Error(s.tb, s.Wait())
}

// Stall freezes the server, but not its CLIs, until wake or the end of the test.
func (s *Server) Stall() (wake func()) {
	s.tb.Helper()
	process := s.process.Process
	require.NoError(s.tb, process.Signal(syscall.SIGSTOP))
	wake = func() { _ = process.Signal(syscall.SIGCONT) } // it may have ended since
	s.tb.Cleanup(wake)
	return wake
}

// Wait returns how the server exited.
func (s *Server) Wait() error {
	process := s.process
	s.process, s.terminate = nil, nil
	defer transport.CloseIdleConnections()
	if process != nil {
		// SIGQUIT makes a server that is stuck log where.
		defer time.AfterFunc(Patience, func() { _ = process.Process.Signal(syscall.SIGQUIT) }).Stop()
	}
	err := <-s.exited
	s.died = s.died || err != nil
	return err
}

// PID is the running server's process id.
func (s *Server) PID() int { return s.process.Process.Pid }

// Log is all that the server has logged, over every start.
func (s *Server) Log() string { return s.read("log") }

// Banner is all that the server has printed, over every start.
func (s *Server) Banner() string { return s.read("banner") }

func (s *Server) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.folder, name)) // there is none before the first start
	return string(text)
}
