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
	"github.com/switchboard/switchboard/models/modelstest"
)

// Patience is how long a test waits for what should happen at once. It is long so that a busy machine fails nothing.
const Patience = 90 * time.Second

// Main is a test package's TestMain. Started with a subcommand, the test binary is the switchboard command,
// so the server under test is built with the same flags, such as -race, and is never stale.
func Main(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

// Config is the config file's keys, at any depth.
type Config = map[string]any

// Server is a switchboard process with its own data folder and HOME, and a PATH that holds no CLI.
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

	tb      testing.TB
	folder  string
	listen  string
	process *exec.Cmd
	exited  chan error
}

// New returns a server that has not been started. It is stopped when the test ends.
func New(tb testing.TB, config Config) *Server {
	tb.Helper()
	folder := tb.TempDir()
	s := &Server{tb: tb, folder: folder, Config: config, DataDir: filepath.Join(folder, "data"), listen: "127.0.0.1:0"}
	var err error
	s.Binary, err = os.Executable()
	require.NoError(tb, err)
	s.Env = []string{"HOME=" + tb.TempDir(), "PATH=" + systemPrograms(tb), "GORACE=atexit_sleep_ms=0"}
	if _, measuring := tb.(*testing.B); !measuring {
		s.Env = append(s.Env, "GOGC=400", "GOMEMLIMIT=512MiB") // saves a quarter of the server's time
	}
	if modelstest.OnPostgres(tb) {
		s.Database = modelstest.PostgresURL(tb)
	}
	tb.Cleanup(func() {
		s.Stop()
		assert.NotContains(tb, s.Log(), modelstest.Password)
		assert.NotContains(tb, s.Log(), "DATA RACE")
		if tb.Failed() {
			log := s.Log()
			tb.Logf("the end of the server's log:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return s
}

// Start returns a running server.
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

	log, banner := s.appendTo("log"), s.appendTo("banner")
	defer log.Close()
	process := s.Command("serve", "--config", "config.yaml", "--data-dir", s.DataDir, "--listen", s.listen)
	process.Stderr = log
	pipe, err := process.StdoutPipe()
	require.NoError(s.tb, err)
	require.NoError(s.tb, process.Start())

	output := bufio.NewReader(io.TeeReader(pipe, banner))
	first, readErr := output.ReadString('\n')
	exited := make(chan error, 1)
	go func() {
		defer banner.Close()
		_, _ = io.Copy(io.Discard, output)
		exited <- process.Wait()
	}()
	s.process, s.exited = process, exited
	require.NoError(s.tb, readErr, "the server did not start")

	s.URL = strings.TrimSpace(first[strings.LastIndex(first, " "):])
	_, s.listen, _ = strings.Cut(s.URL, "://")
	token, err := os.ReadFile(filepath.Join(s.DataDir, "owner.token"))
	require.NoError(s.tb, err)
	s.OwnerToken = strings.TrimSpace(string(token))
}

func (s *Server) appendTo(name string) *os.File {
	file, err := os.OpenFile(filepath.Join(s.folder, name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(s.tb, err)
	return file
}

// Stop ends the server gracefully, and checks that it exits cleanly.
func (s *Server) Stop() {
	s.tb.Helper()
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGTERM) // it may have exited by itself
		assert.NoError(s.tb, s.Wait(), "the server's exit")
	}
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	s.tb.Helper()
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
	s.process = nil
	defer transport.CloseIdleConnections()
	defer time.AfterFunc(Patience, func() { _ = process.Process.Signal(syscall.SIGQUIT) }).Stop() // which logs what is stuck
	return <-s.exited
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
