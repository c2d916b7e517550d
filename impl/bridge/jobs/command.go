package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxVariable is the longest value that is put into a command's environment. Linux takes 128 KiB.
const maxVariable = 100_000

// runCommand runs a workflow's command step. Its answer is what it printed.
func (a *attempt) runCommand(ctx context.Context) (turn.Answer, error) {
	return a.inFolder(ctx, false, func(dir string) (turn.Answer, error) {
		output, err := a.shell(ctx, "command", a.job.Prompt, dir)
		if _, exited := errors.AsType[*exec.ExitError](err); exited {
			err = problem.New(http.StatusConflict, "command_failed", "The command failed (%v). %s", err, lastLines(output))
		}
		return turn.Answer{Text: output, Finish: turn.FinishStop}, err
	})
}

// shell runs one of the step's scripts. It is audited as the use of a tool before it starts.
func (a *attempt) shell(ctx context.Context, tool, script, dir string) (string, error) {
	files := a.temporaryFolder("step")
	defer os.RemoveAll(files)
	env := commandEnvironment(a.profile)
	if err := a.addVariables(ctx, env, script, files); err != nil {
		return "", err
	}
	return a.engine.auditedShell(ctx, a.report, tool, script, dir, env)
}

// addVariables writes each of the step's inputs and earlier results to a file and, if it fits, to the environment.
func (a *attempt) addVariables(ctx context.Context, env map[string]string, script, files string) error {
	var variables []models.JobVariable
	if err := cmp.Or(a.engine.db.Read(ctx).Find(&variables, "job_id = ?", a.job.ID).Error, os.MkdirAll(files, 0o700)); err != nil {
		return err
	}
	env["RUN_FILES"], env["RUN_FOLDER"] = files, a.job.Folder
	for _, variable := range variables {
		if err := os.WriteFile(filepath.Join(files, variable.Name), variable.Value, 0o600); err != nil {
			return err
		}
		if len(variable.Value) <= maxVariable && !slices.Contains(variable.Value, 0) {
			env[variable.Name] = string(variable.Value)
		} else if regexp.MustCompile(`\$\{?` + variable.Name + `\b`).MatchString(script) {
			return problem.Invalid(`$%s has over %d bytes, or a zero byte. Read the file "$RUN_FILES/%[1]s" in its place.`,
				variable.Name, maxVariable)
		}
	}
	return nil
}

func commandEnvironment(p *profile.Profile) map[string]string {
	return program.Environment(program.Product{}, os.Environ(), p.Config.Env)
}

func (e *Engine) auditedShell(
	ctx context.Context, report func(worker.Activity), tool, script, dir string, env map[string]string,
) (string, error) {
	id := tool + "_" + rand.Text()
	input, _ := json.Marshal(map[string]string{"command": script}) // strings always encode
	report(worker.ToolRequested{ID: id, Name: tool, Input: input})
	if ctx.Err() != nil { // as when that could not be stored
		return "", ctx.Err()
	}
	output, err := e.supervisor.RunShell(ctx, script, dir, env)
	quoted, _ := json.Marshal(output)
	report(worker.ToolFinished{ID: id, Failed: err != nil, Output: quoted})
	return output, err
}

// lastLines is the part of a command's output that goes into an error.
func lastLines(output string) string {
	return strings.ToValidUTF8(output[max(0, len(output)-500):], "")
}
