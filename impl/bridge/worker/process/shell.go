package process

import (
	"cmp"
	"context"
	"strings"
)

// maxShellOutput is how many bytes are kept of the end of a script's output.
const maxShellOutput = 64 << 10

// RunShell runs a script until a command of it fails, and returns the end of all that it printed. Whatever the
// script leaves running is ended.
func (s *Supervisor) RunShell(ctx context.Context, script, dir string, env map[string]string) (output string, err error) {
	command := Command{Path: "/bin/sh", Args: []string{"-c", "exec 2>&1; set -e; " + script}, Dir: dir, Script: true}
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	p, err := s.Start(command)
	if err != nil {
		return "", err
	}
	defer p.End()
	defer context.AfterFunc(ctx, p.Kill)()
	p.CloseInput()

	var kept []byte
	for piece := range p.Lines() {
		kept = append(kept, piece...)
		if len(kept) > maxShellOutput {
			kept, output = kept[len(kept)-maxShellOutput:], "[The start of the output is left out.]\n"
		}
	}
	output += strings.ToValidUTF8(strings.TrimRight(string(kept), "\r\n"), "\uFFFD")
	<-p.exited // it may have sent its output elsewhere, and still be at work
	_, err = p.Exit()
	return strings.ReplaceAll(output, "\x00", "\uFFFD"), cmp.Or(ctx.Err(), err)
}
