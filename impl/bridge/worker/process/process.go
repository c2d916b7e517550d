package process

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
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
	// Ended, if set, is called once the process has exited, and before End returns.
	Ended func(pid int)
}

// Process is a running CLI. Whoever starts one must call Kill or End.
type Process struct {
	cmd    *exec.Cmd
	input  *Queue[[]byte]
	lines  chan []byte
	stderr tail

	kill    sync.Once
	killed  chan struct{}
	exited  chan struct{}
	swept   chan struct{}
	exitErr error // set before exited is closed
	readErr error // set before lines is closed
}

func start(command Command, mark marks) (*Process, error) {
	p := &Process{
		cmd:    exec.Command(command.Path, command.Args...),
		input:  NewQueue[[]byte](),
		lines:  make(chan []byte, 64),
		killed: make(chan struct{}),
		exited: make(chan struct{}),
		swept:  make(chan struct{}),
	}
	// Not StdoutPipe, which Wait would close while the last lines are still unread.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	p.cmd.Dir = command.Dir
	p.cmd.Env = append(slices.Clone(command.Env), fmt.Sprintf("%s=%d", markVariable, mark.First))
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = childStdout, &p.stderr, stderrGrace
	stdin, err := p.cmd.StdinPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = stdout.Close()
		return nil, err
	}
	stamp(p.cmd.Process.Pid, mark.First)
	go p.write(stdin)
	go p.read(stdout)
	go p.wait(mark, command.Ended)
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

func (p *Process) read(stdout io.ReadCloser) {
	defer close(p.lines)
	defer stdout.Close()
	reader := bufio.NewReaderSize(stdout, 64<<10)
	for {
		line, err := readLine(reader)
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

func (p *Process) wait(mark marks, ended func(pid int)) {
	if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		p.exitErr = err
	}
	close(p.exited)
	p.input.Close()
	if ended != nil {
		ended(p.PID())
	}
	_ = mark.sweep()
	close(p.swept)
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

// Exited is closed once the CLI itself has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill ends the process at once. What it started is ended in the background.
func (p *Process) Kill() {
	p.kill.Do(func() {
		select {
		case <-p.exited: // its id may be another's by now
		default:
			_ = syscall.Kill(-p.PID(), syscall.SIGKILL)
		}
		close(p.killed)
	})
}

// End kills the process and waits until it and all that it started have gone.
func (p *Process) End() {
	p.Kill()
	<-p.swept
}

// Finish is End after a moment in which the CLI, its input closed, can save its session and exit.
func (p *Process) Finish() {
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
