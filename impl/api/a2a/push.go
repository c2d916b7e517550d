package a2a

import (
	"cmp"
	"context"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/models"
)

// pushOf checks a configuration. One without an id is named after its URL, so that giving it twice does not post twice.
func (t tasks) pushOf(ctx context.Context, config *a2a.PushConfig) (*delivery.Push, error) {
	auth := gateway.Or(config.Auth, a2a.PushAuthInfo{})
	push := &delivery.Push{
		ID: cmp.Or(config.ID, "push_"+models.Hash([]byte(config.URL))[:24]), URL: config.URL, Version: t.spoken(),
		PushSecrets: delivery.PushSecrets{Token: config.Token, Scheme: auth.Scheme, Credentials: auth.Credentials},
	}
	return push, t.explain(ctx, t.Deliverer.CheckPush(*push))
}

func configOf(task a2a.TaskID, push delivery.Push) *a2a.PushConfig {
	config := &a2a.PushConfig{TaskID: task, ID: push.ID, URL: push.URL, Token: push.Token}
	if push.Scheme != "" || push.Credentials != "" {
		config.Auth = &a2a.PushAuthInfo{Scheme: push.Scheme, Credentials: push.Credentials}
	}
	return config
}

func (t tasks) CreateTaskPushConfig(ctx context.Context, config *a2a.PushConfig) (*a2a.PushConfig, error) {
	m, err := t.own(ctx, config.TaskID)
	if err != nil {
		return nil, err
	}
	push, err := t.pushOf(ctx, config)
	if err != nil {
		return nil, err
	}
	return configOf(config.TaskID, *push), t.explain(ctx, t.Deliverer.AddPush(ctx, m.ID, *push))
}

// ListTaskPushConfigs gives them all on one page, since a task has only a few.
func (t tasks) ListTaskPushConfigs(
	ctx context.Context, request *a2a.ListTaskPushConfigRequest,
) (*a2a.ListTaskPushConfigResponse, error) {
	m, err := t.own(ctx, request.TaskID)
	if err != nil {
		return nil, err
	}
	pushes, err := t.Deliverer.Pushes(ctx, m.ID)
	configs := gateway.Each(pushes, func(push delivery.Push) *a2a.PushConfig { return configOf(request.TaskID, push) })
	return &a2a.ListTaskPushConfigResponse{Configs: configs}, t.explain(ctx, err)
}

// GetTaskPushConfig gives the first to a request without an id, which version 0.3 allows.
func (t tasks) GetTaskPushConfig(ctx context.Context, request *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	list, err := t.ListTaskPushConfigs(ctx, &a2a.ListTaskPushConfigRequest{TaskID: request.TaskID})
	if err != nil {
		return nil, err
	}
	for _, config := range list.Configs {
		if request.ID == "" || config.ID == request.ID {
			return config, nil
		}
	}
	return nil, a2a.NewError(a2a.ErrTaskNotFound, "The task has no push notification with that id.")
}

func (t tasks) DeleteTaskPushConfig(ctx context.Context, request *a2a.DeleteTaskPushConfigRequest) error {
	m, err := t.own(ctx, request.TaskID)
	if err != nil {
		return err
	}
	return t.explain(ctx, t.Deliverer.RemovePush(ctx, m.ID, request.ID))
}
