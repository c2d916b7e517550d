package process

import (
	"cmp"
	"context"
	"strings"
)

// maxShellOutput is how many bytes are kept of the end of a script's output.
const maxShellOutput = 64 << 10

// RunShell runs a script, and returns the end of all that it printed. Whatever the script leaves running is ended.
func (s *Supervisor) RunShell(ctx context.Context, script, dir string, env map[string]string) (output string, err error) {
	command := Command{Path: "/bin/sh", Args: []string{"-c", "exec 2>&1\n" + script}, Dir: dir}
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
	for line := range p.Lines() {
		kept = append(append(kept, line...), '\n')
		kept = kept[max(0, len(kept)-maxShellOutput):]
	}
	_, err = p.Exit()
	return strings.ToValidUTF8(strings.TrimSpace(string(kept)), "\uFFFD"), cmp.Or(ctx.Err(), err)
}
