package mcp

import (
	"context"
	"fmt"

	"github.com/switchboard/switchboard/gen/api"
)

type runStart struct {
	Template string            `json:"template" jsonschema:"An id from list_workflows."`
	Inputs   map[string]string `json:"inputs,omitempty" jsonschema:"A value for each of the template's inputs."`
	Folder   string            `json:"folder,omitempty" jsonschema:"The absolute path of the folder to work in."`
	waitTime
}

type runWait struct {
	ID string `json:"run_id"`
	waitTime
}

type runControl struct {
	ID     string `json:"run_id"`
	Action string `json:"action" jsonschema:"pause, resume or cancel"`
}

func (s Server) addWorkflowTools() {
	add(s, "list_workflows", readOnly, "List the workflow templates, with their inputs and steps.", s.listWorkflows)
	add(s, "run_workflow", hasEffects, "Start a workflow. Each step is a job, whose result get_job gives.", s.runWorkflow)
	add(s, "get_workflow_run", readOnly, "Wait for a workflow run, and give the state of its steps.", s.awaitRun)
	add(s, "control_workflow_run", hasEffects, "Pause, resume or cancel a workflow run.", s.controlRun)
}

func (s Server) listWorkflows(ctx context.Context, _ struct{}) (any, error) {
	status, err := s.api.GetStatusWithResponse(ctx) // the templates' own route is the owner's
	if err != nil {
		return nil, err
	}
	return status.JSON200.Templates, nil
}

func (s Server) runWorkflow(ctx context.Context, in runStart) (*api.WorkflowRun, error) {
	started, err := s.api.StartWorkflowRunWithResponse(ctx, nil, api.WorkflowRunRequest{
		TemplateID: in.Template, Inputs: in.Inputs, Folder: in.Folder,
	})
	if err != nil {
		return nil, err
	}
	run, err := s.awaitRun(ctx, runWait{started.JSON202.ID, in.waitTime})
	return run, afterDoing("the run "+started.JSON202.ID+" has been started", err)
}

func (s Server) awaitRun(ctx context.Context, in runWait) (*api.WorkflowRun, error) {
	got, err := s.api.GetWorkflowRunWithResponse(ctx, in.ID, &api.GetWorkflowRunParams{Wait: in.seconds()})
	if err != nil {
		return nil, err
	}
	return got.JSON200, nil
}

func (s Server) controlRun(ctx context.Context, in runControl) (_ *api.WorkflowRun, err error) {
	switch in.Action {
	case "pause":
		_, err = s.api.PauseWorkflowRunWithResponse(ctx, in.ID, api.Empty{})
	case "resume":
		_, err = s.api.ResumeWorkflowRunWithResponse(ctx, in.ID, api.Empty{})
	case "cancel":
		_, err = s.api.CancelWorkflowRunWithResponse(ctx, in.ID, api.Empty{})
	default:
		err = fmt.Errorf("the action is pause, resume or cancel, not %q", in.Action)
	}
	if err != nil {
		return nil, err
	}
	return s.awaitRun(ctx, runWait{in.ID, waitTime{new(0)}})
}
