package process

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// notice is one message from the server to its watchdog.
type notice struct {
	Event      event  `json:"event"`
	Family     marks  `json:"family,omitzero"`
	PID        int    `json:"pid,omitempty"`
	SignInLock string `json:"signInLock,omitempty"`
}

type event string

const (
	// eventHello comes first, and has the Family.
	eventHello event = "hello"
	// eventStarted names a CLI. If it has a SignInLock, the server's ends of its stdin and stdout come with it.
	eventStarted     event = "started"
	eventInputClosed event = "input closed"
	eventExited      event = "exited"
)

// watchdog is the server's connection to its watchdog process. See Watch for the other end.
type watchdog struct {
	exited chan struct{}

	mu     sync.Mutex
	socket *net.UnixConn
}

func startWatchdog(argv []string, family marks) (*watchdog, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("connect to the watchdog: %w", err)
	}
	defer ours.Close()
	defer theirs.Close()
	socket, err := unixConn(ours)
	if err != nil {
		return nil, fmt.Errorf("connect to the watchdog: %w", err)
	}

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin = []string{}, theirs
	// Its own session keeps it clear of a signal sent to the server's process group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("start the watchdog: %w", err)
	}
	w := &watchdog{socket: socket, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(w.exited)
	}()
	w.tell(notice{Event: eventHello, Family: family})
	return w, nil
}

func socketPair() (first, second *os.File, err error) {
	// The lock keeps a process that is being started from inheriting the sockets.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "watchdog"), os.NewFile(uintptr(pair[1]), "watchdog"), nil
}

func unixConn(file *os.File) (*net.UnixConn, error) {
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		_ = conn.Close()
		return nil, syscall.ENOTSOCK
	}
	return socket, nil
}

// started announces a CLI. The watchdog also holds the pipes of one that has a lock, since that CLI would exit in the
// middle of a renewal if they closed with the server's death.
func (w *watchdog) started(pid int, signInLock string, stdin, stdout *os.File) {
	message := notice{Event: eventStarted, PID: pid, SignInLock: signInLock}
	if signInLock == "" {
		w.tell(message)
		return
	}
	w.tell(message, descriptor(stdin), descriptor(stdout))
}

// descriptor is File.Fd, except that it leaves the file in non-blocking mode.
func descriptor(file *os.File) (fd int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(open uintptr) { fd = int(open) })
	}
	return fd
}

// tell ignores a failure, which means that the watchdog has died. It is replaced before the next CLI starts.
func (w *watchdog) tell(message notice, descriptors ...int) {
	text, _ := json.Marshal(message)
	var rights []byte
	if len(descriptors) > 0 {
		rights = syscall.UnixRights(descriptors...)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if sent, _, err := w.socket.WriteMsgUnix(text, rights, nil); err == nil && sent < len(text) {
		_, _ = w.socket.Write(text[sent:])
	}
}

func (w *watchdog) hasExited() bool {
	select {
	case <-w.exited:
		return true
	default:
		return false
	}
}

// close makes the watchdog end whatever is left, and waits for its exit.
func (w *watchdog) close() {
	_ = w.socket.Close()
	<-w.exited
}
