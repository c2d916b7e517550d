package process

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// MaxLine is the longest line read from a CLI. Codex echoes a whole request in one line.
	MaxLine = 128 << 20
	// stderrGrace bounds the wait for the last of stderr when a descendant holds it open.
	stderrGrace = 200 * time.Millisecond
	finishGrace = 3 * time.Second
)

// ErrLineTooLong ends a process that writes a line longer than MaxLine.
var ErrLineTooLong = fmt.Errorf("it wrote a line of more than %d MiB", MaxLine>>20)

// Command is a program to run. No shell is involved, and Env is its whole environment.
type Command struct {
	Path string
	Args []string
	Env  []string
	Dir  string
	// Script marks a program that is no CLI. It has no sign-in to wait for, and Lines gives its output as it comes, in
	// pieces of any length.
	Script bool
	// SignInLock, if set, is a file or folder that exists while the program is renewing its sign-in.
	SignInLock string
	// Ended, if set, is called once the process has exited, and before End returns.
	Ended func(pid int)
}

// Process is a running CLI. Whoever starts one must call Kill or End.
type Process struct {
	cmd    *exec.Cmd
	input  *Queue[[]byte]
	lines  chan []byte
	stderr tail

	signInLock string
	beforeEnd  atomic.Pointer[func(context.Context)]
	asked      sync.Once

	kill    sync.Once
	killed  chan struct{}
	exited  chan struct{}
	swept   chan struct{}
	exitErr error // set before exited is closed
	readErr error // set before lines is closed
}

func start(command Command, mark marks, watchdog *watchdog) (*Process, error) {
	p := &Process{
		cmd:        exec.Command(command.Path, command.Args...),
		input:      NewQueue[[]byte](),
		lines:      make(chan []byte, 64),
		signInLock: command.SignInLock,
		killed:     make(chan struct{}),
		exited:     make(chan struct{}),
		swept:      make(chan struct{}),
	}
	// We make the pipes ourselves, because Wait would close its own while the last lines are still unread.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	childStdin, stdin, err := os.Pipe()
	if err != nil {
		_ = stdout.Close()
		return nil, err
	}
	defer childStdin.Close()

	p.cmd.Dir = command.Dir
	p.cmd.Env = append(slices.Clone(command.Env), fmt.Sprintf("%s=%d", markVariable, mark.First))
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childStdin, childStdout, &p.stderr
	p.cmd.WaitDelay = stderrGrace
	if err := p.cmd.Start(); err != nil {
		_ = stdout.Close()
		_ = stdin.Close()
		return nil, err
	}
	stamp(p.PID(), mark.First)
	if !command.Script { // the watchdog knows a script only by its mark, and so ends it at once
		watchdog.started(p.PID(), command.SignInLock, stdin, stdout)
	}

	go func() {
		p.write(stdin)
		watchdog.tell(notice{Event: eventInputClosed, PID: p.PID()})
	}()
	next := readLine
	if command.Script {
		next = readPiece
	}
	go p.read(stdout, next)
	go func() {
		p.wait()
		watchdog.tell(notice{Event: eventExited, PID: p.PID()})
		if command.Ended != nil {
			command.Ended(p.PID())
		}
		_ = mark.sweep()
		close(p.swept)
	}()
	return p, nil
}

// write has a goroutine of its own so that a CLI which has stopped reading blocks nobody.
func (p *Process) write(stdin io.WriteCloser) {
	defer stdin.Close()
	for line := range p.input.All() {
		if _, err := stdin.Write(line); err != nil {
			return
		}
	}
}

func (p *Process) read(stdout io.ReadCloser, next func(*bufio.Reader) ([]byte, error)) {
	defer close(p.lines)
	defer stdout.Close()
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, err := next(reader)
		if errors.Is(err, ErrLineTooLong) {
			p.readErr = err
			return
		}
		if len(line) > 0 {
			select {
			case p.lines <- line:
			case <-p.killed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func readPiece(reader *bufio.Reader) ([]byte, error) {
	piece := make([]byte, reader.Size())
	n, err := reader.Read(piece)
	return piece[:n], err
}

func readLine(reader *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		piece, err := reader.ReadSlice('\n')
		if len(line)+len(piece) > MaxLine {
			return nil, ErrLineTooLong
		}
		line = append(line, piece...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(line), err
		}
	}
}

func (p *Process) wait() {
	if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		p.exitErr = err
	}
	close(p.exited)
	p.input.Close()
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Send queues message as one line of JSON. It never blocks; a dead process shows in Lines.
func (p *Process) Send(message any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(message); err != nil {
		return err
	}
	p.input.Push(line.Bytes())
	return nil
}

// CloseInput closes stdin after what is queued, which asks a CLI to finish.
func (p *Process) CloseInput() { p.input.Close() }

// Lines gives the lines of stdout that are not blank, and is closed at its end.
func (p *Process) Lines() <-chan []byte { return p.lines }

// Alive reports whether the CLI itself is still running.
func (p *Process) Alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Kill ends the process, and never waits. It does so at once unless the CLI may be renewing its sign-in.
// What the CLI started is ended in the background.
func (p *Process) Kill() {
	p.kill.Do(func() {
		if p.beforeEnd.Load() == nil && p.tryKill() {
			close(p.killed)
			return
		}
		go p.killWhenSafe()
	})
}

// End kills the process and waits until it and all that it started have gone.
func (p *Process) End() {
	p.Kill()
	<-p.swept
}

// Finish closes the CLI's input, gives it a moment to save its session and exit, and then calls End.
func (p *Process) Finish() {
	ctx, cancel := context.WithTimeout(context.Background(), SignInGrace)
	defer cancel()
	p.awaitSignIn(ctx)
	p.CloseInput()
	select {
	case <-p.exited:
	case <-time.After(finishGrace):
	}
	p.End()
}

// Exit ends the process and says how it went: the error, which is nil after a clean exit, and
// the last of stderr. Call it only after Lines is closed.
func (p *Process) Exit() (stderr string, err error) {
	if p.readErr == nil {
		// A process closes stdout just before it exits, and a kill would hide its status.
		select {
		case <-p.exited:
		case <-time.After(time.Second):
		}
	}
	p.End()
	if p.readErr != nil {
		return p.stderr.String(), p.readErr
	}
	return p.stderr.String(), p.exitErr
}

// tail keeps the last lines written to it.
type tail struct{ kept []byte }

const tailSize = 8 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if extra := len(t.kept) - tailSize; extra > 0 {
		// Whole lines only: half a secret could not be recognised and removed.
		_, rest, _ := bytes.Cut(t.kept[extra:], []byte("\n"))
		t.kept = bytes.Clone(rest)
	}
	return len(data), nil
}

func (t *tail) String() string { return string(bytes.TrimSpace(t.kept)) }
