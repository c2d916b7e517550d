package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

// ask puts an agent's request to a person, and waits for the outcome. A request that cannot be stored stops the agent.
func (a *attempt) ask(ctx context.Context, request worker.Request) worker.Decision {
	if request.Question == "" && a.isReadOnly() {
		return worker.Decision{Text: "This job may change nothing, so this cannot be approved."}
	}
	defer a.timeLimit.pause()()
	approval, err := a.awaitApproval(ctx, request)
	if err != nil {
		a.stop(fmt.Errorf("store an agent's request: %w", err))
	}
	switch {
	case approval.Status == models.ApprovalApproved && err == nil:
		return worker.Decision{Allowed: true, Text: approval.Answer}
	case approval.Status != models.ApprovalDenied:
		return worker.Decision{Text: "Nobody answered this in time. Do without it, or say what you needed."}
	case approval.Answer == "":
		return worker.Decision{Text: "The user said no to this. Do without it, or say what you needed."}
	default:
		return worker.Decision{Text: "The user said no to this, and gave this reason: " + approval.Answer}
	}
}

func (a *attempt) awaitApproval(ctx context.Context, request worker.Request) (approval models.Approval, err error) {
	e := a.engine
	approval = a.newApproval(request)
	err = a.write(func(tx *models.Tx, job *models.Job) error { return e.Approvals.open(tx, job, &approval, request.Input) })
	if err != nil || approval.Status != models.ApprovalWaiting {
		return approval, err
	}

	wait, cancel := e.clock.WithDeadline(ctx, approval.ExpiresAt, nil)
	defer cancel()
	a.awaitRow(wait, "approvals WHERE id = ? AND status <> 'waiting'", approval.ID)
	unanswered := models.ApprovalExpired
	if ctx.Err() != nil {
		unanswered = models.ApprovalWithdrawn
	}
	err = a.write(func(tx *models.Tx, job *models.Job) (err error) {
		if approval, err = loadApproval(tx.DB, approval.ID); err != nil || approval.Status != models.ApprovalWaiting {
			return err
		}
		return e.Approvals.conclude(tx, job, &approval, unanswered)
	})
	return approval, err
}

// awaitRow reports whether a row came to exist, through a change to the job, before the wait ended. It outlasts a database
// that is away for a while.
func (a *attempt) awaitRow(wait context.Context, from string, argument any) (found bool) {
	e := a.engine
	exists := func() (bool, error) {
		err := e.db.Read(wait).Raw("SELECT EXISTS (SELECT 1 FROM "+from+")", argument).Scan(&found).Error
		return found, err
	}
	for {
		if e.changed.Await(wait, a.job.ID, exists) == nil || !e.clock.Sleep(wait, time.Second) {
			return found
		}
	}
}

func (a *attempt) newApproval(request worker.Request) models.Approval {
	approval := a.engine.Approvals.draft(a.job, models.ApprovalPermission, a.profile.Config.ApprovalTimeout)
	approval.Tool, approval.Summary = visible(request.Tool), visible(journal.Subject(request.Input))
	approval.Detail = visible(describeInput(request.Input))
	for _, kind := range request.Covers {
		approval.Covers = append(approval.Covers, visible(kind))
	}
	if request.Question != "" {
		approval.Kind, approval.Options = models.ApprovalQuestion, request.Options
		approval.Summary, approval.Detail = visible(truncate(request.Question, maxSummary)), visible(describeQuestion(request))
	}
	return approval
}

// describeInput writes a tool's input as "name: value" lines. Further lines of a value are indented, so that no value can
// pass for another field.
func describeInput(input json.RawMessage) string {
	var lines []string
	var describe func(name string, value gjson.Result)
	describe = func(name string, value gjson.Result) {
		if value.Type == gjson.JSON {
			value.ForEach(func(key, item gjson.Result) bool {
				describe(strings.TrimPrefix(name+"."+key.String(), "."), item)
				return true
			})
			return
		}
		text := strings.TrimSuffix(value.String(), "\n")
		if strings.Contains(text, "\n") {
			text = "\n" + text
		}
		lines = append(lines, strings.ReplaceAll(name+": "+text, "\n", "\n    "))
	}
	describe("", gjson.ParseBytes(input))
	return strings.Join(lines, "\n")
}

// describeQuestion adds what the agent says of each option. Both CLIs give those a label and a description.
func describeQuestion(request worker.Request) string {
	lines := []string{request.Question}
	for _, option := range gjson.GetBytes(request.Input, "options").Array() {
		lines = append(lines, "- "+option.Get("label").Str+": "+option.Get("description").Str)
	}
	return strings.Join(lines, "\n")
}

// visible spells out the characters with which a text could hide or reorder a part of itself.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&shown, "<%U>", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// unansweredNote tells an agent that goes on after a stop which of its requests never ran, and what did. Its session may
// lack the last moments before a crash. The note is empty unless the stop came while a request was waiting.
func (a *attempt) unansweredNote(ctx context.Context) (string, error) {
	const rowsRead, usesTold = 200, 20
	e := a.engine
	var open []models.Approval
	err := e.db.Read(ctx).Order("seq").Find(&open, "job_id = @job AND status = @status AND attempt_id = "+
		"(SELECT id FROM attempts WHERE job_id = @job AND id <> @current ORDER BY id DESC LIMIT 1)",
		sql.Named("job", a.job.ID), sql.Named("status", models.ApprovalWithdrawn), sql.Named("current", a.job.AttemptID)).Error
	if err != nil || len(open) == 0 {
		return "", err
	}
	rows, _, err := e.journal.Timeline(ctx, a.job.ID, 0, rowsRead)
	done := slices.DeleteFunc(rows, func(row journal.TimelineRow) bool {
		return row.Tool == nil || row.Tool.Status != models.ToolSucceeded
	})
	var note strings.Builder
	for _, row := range done[max(0, len(done)-usesTold):] {
		fmt.Fprintf(&note, "This has been done, so do not repeat it: %s\n", row.Subject)
	}
	for _, approval := range open {
		fmt.Fprintf(&note, "This was waiting for the user and has not been done, so ask again if you still need it: %s\n",
			approval.Summary)
	}
	return note.String() + "\n", err
}
