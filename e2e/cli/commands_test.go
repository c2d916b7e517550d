package cli_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

// stage is what one script has set up.
type stage struct {
	*testscript.TestScript
	tb          testing.TB
	config      harness.Config
	server      *harness.Server
	interrupted *exec.Cmd
}

type stageKey struct{}

// commands are what a script can do beside testscript's own.
var commands = map[string]func(*testscript.TestScript, bool, []string){
	"profile":     command((*stage).profile),
	"mailservers": command((*stage).mailServers),
	"tinymodel":   command(func(s *stage, _ []string) { s.Setenv("MODEL", encodertest.Write(s.tb, "parcel")) }),
	"serve":       command((*stage).serve),
	"shutdown":    command(func(s *stage, _ []string) { s.server.Stop() }),
	"exits":       command((*stage).exits),
	"until":       command((*stage).until),
	"json":        command((*stage).json),
	"keep":        command((*stage).keep),
	"unescape":    command((*stage).unescape),
	"ctrl-c":      command((*stage).interrupt),
	"interrupted": command((*stage).wasInterrupted),
}

func command(run func(*stage, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		s := ts.Value(stageKey{}).(*stage)
		s.TestScript = ts
		run(s, args)
	}
}

// profile NAME WORKER [signed-out] adds a profile on the fake model, whose workspace is the script's folder.
func (s *stage) profile(args []string) {
	cli := fakemodel.New(s.tb, answer).CLI(args[1])
	if len(args) > 2 {
		cli = cli.SignedOut()
	}
	profiles := harness.Config{args[0]: harness.Profile(cli, harness.WorkingIn(s.tb, cli, s.Getenv("WORK")))}
	earlier, _ := s.config["profiles"].(harness.Config)
	maps.Copy(profiles, earlier)
	s.configure("profiles", profiles)
}

// configure sets a key for the server, and in the script's own config.yaml.
func (s *stage) configure(key string, value harness.Config) {
	s.config[key] = value
	text, err := yaml.Marshal(s.config)
	s.Check(err)
	s.Check(os.WriteFile(filepath.Join(s.Getenv("WORK"), "config.yaml"), text, 0o600))
}

// serve starts a server, which commands find by its data folder. Its address is in $URL.
func (s *stage) serve([]string) {
	s.server = harness.Start(s.tb, s.config)
	s.Defer(s.server.Stop) // before its workspace is removed
	s.Setenv("SWITCHBOARD_DATA_DIR", s.server.DataDir)
	s.Setenv("SWITCHBOARD_DATABASE", s.server.Database)
	s.Setenv("URL", s.server.URL)
}

// exits CODE PROGRAM ARG... requires an exit code.
func (s *stage) exits(args []string) {
	err := s.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		s.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

// until PATTERN PROGRAM ARG... runs a program again and again, until it succeeds and its output matches.
func (s *stage) until(args []string) {
	pattern, deadline := regexp.MustCompile(args[0]), time.Now().Add(harness.Patience)
	for s.Exec(args[1], args[2:]...) != nil || !pattern.MatchString(s.ReadFile("stdout")) {
		if time.Now().After(deadline) {
			s.Fatalf("the output never matched")
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// keep NAME [PATTERN] puts the last output, or the pattern's first group in it, into a variable.
func (s *stage) keep(args []string) {
	value := s.ReadFile("stdout")
	if len(args) > 1 {
		found := regexp.MustCompile(args[1]).FindStringSubmatch(value)
		if found == nil {
			s.Fatalf("the output does not match")
		}
		value = found[1]
	}
	s.Setenv(args[0], strings.TrimSpace(value))
}

// json PATH FILE prints what a GJSON path finds in a file.
func (s *stage) json(args []string) {
	text := s.ReadFile(args[1])
	if !gjson.Valid(text) {
		s.Fatalf("%s is not JSON", args[1])
	}
	fmt.Fprintln(s.Stdout(), gjson.Get(text, args[0]).String())
}

// unescape FILE TEXT writes a file from text with Go's escapes.
func (s *stage) unescape(args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	s.Check(err)
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(text), 0o600))
}

func (s *stage) interrupt([]string) {
	s.interrupted = s.BackgroundCmds()[0]
	s.Check(s.interrupted.Process.Signal(os.Interrupt))
}

// wasInterrupted follows ctrl-c and wait.
func (s *stage) wasInterrupted([]string) {
	if code := s.interrupted.ProcessState.ExitCode(); code != 130 {
		s.Fatalf("want exit status 130, got %d", code)
	}
}
