package process

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// commandGrace is how long a CLI's commands outlive the server while the CLI is exiting by itself. If they were killed
// first, the CLI might tell the model so.
const commandGrace = 500 * time.Millisecond

var errByHand = errors.New("the watchdog is started by the server, not by hand")

// Watch is the watchdog's main function. Its input is a socket whose other end the server holds, so the end of that
// input means that the server has gone, however that came about. Watch then ends all that the server started.
func Watch(in io.Reader) error {
	// A signal sent by program name reaches the watchdog too, just when it is needed.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	file, ok := in.(*os.File)
	if !ok {
		return errByHand
	}
	socket, err := unixConn(file)
	if err != nil {
		return errByHand
	}
	defer socket.Close()

	from := &noticeReader{socket: socket}
	notices := json.NewDecoder(from)
	var hello notice
	if notices.Decode(&hello) != nil || !hello.Family.valid() {
		return errByHand
	}
	clis := map[int]*watched{}
	for {
		var message notice
		if notices.Decode(&message) != nil {
			break
		}
		switch cli := clis[message.PID]; {
		case message.Event == eventStarted && message.SignInLock != "":
			clis[message.PID] = &watched{signInLock: message.SignInLock, stdin: from.takeFile(), stdout: from.takeFile()}
		case message.Event == eventStarted:
			clis[message.PID] = &watched{}
		case cli != nil && message.Event == eventInputClosed:
			_ = cli.stdin.Close()
		case cli != nil && message.Event == eventExited:
			_ = cli.stdin.Close()
			_ = cli.stdout.Close()
			delete(clis, message.PID)
		}
	}
	endCLIs(hello.Family, clis)
	return hello.Family.sweep()
}

// watched is a running CLI. Its files are nil unless it has a lock.
type watched struct {
	signInLock    string
	stdin, stdout *os.File
}

// endCLIs returns once no CLI can be renewing its sign-in. One that has a lock is killed as soon as that is free. One
// that has none has seen its input end, and exits by itself when it has finished starting up.
func endCLIs(family marks, clis map[int]*watched) {
	for began := time.Now(); len(clis) > 0 && time.Since(began) < SignInGrace; time.Sleep(lockPoll) {
		running, err := family.find()
		if err != nil {
			return
		}
		maps.DeleteFunc(clis, func(pid int, cli *watched) bool {
			return !slices.Contains(running, pid) || cli.signInLock != "" && killUnlessLocked(pid, cli.signInLock)
		})
		if time.Since(began) < commandGrace {
			continue
		}
		// An agent's commands have process groups of their own, and need not wait.
		for _, pid := range running {
			if group, err := syscall.Getpgid(pid); err == nil && clis[group] == nil {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}

// noticeReader reads the server's socket, and keeps the files that arrive with the text, in order.
type noticeReader struct {
	socket *net.UnixConn
	files  []*os.File
}

func (r *noticeReader) Read(text []byte) (int, error) {
	control := make([]byte, 1024)
	n, controlSize, _, _, err := r.socket.ReadMsgUnix(text, control)
	if err != nil {
		return 0, err
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:controlSize])
	for _, message := range messages {
		descriptors, _ := syscall.ParseUnixRights(&message)
		for _, fd := range descriptors {
			r.files = append(r.files, os.NewFile(uintptr(fd), "pipe"))
		}
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

// takeFile returns the oldest file, or nil.
func (r *noticeReader) takeFile() *os.File {
	if len(r.files) == 0 {
		return nil
	}
	file := r.files[0]
	r.files = r.files[1:]
	return file
}
