package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

func TestCertificatesAreInheritedAndKeysAreNot(t *testing.T) {
	t.Parallel()
	server := []string{
		"CLAUDE_CODE_CLIENT_CERT=a", "CLAUDE_CODE_CLIENT_KEY=b", "CLAUDE_CODE_CERT_STORE=c", "ANTHROPIC_API_KEY=d",
	}
	assert.Equal(t,
		map[string]string{"CLAUDE_CODE_CLIENT_CERT": "a", "CLAUDE_CODE_CLIENT_KEY": "b", "CLAUDE_CODE_CERT_STORE": "c"},
		program.Environment(product, server, nil))
}

func TestOnlyPassingTroubleIsAProviderError(t *testing.T) {
	t.Parallel()
	p := program.New(product, worker.Settings{}, nil)
	for _, c := range []struct {
		status int
		text   string
		want   turn.FailureCode
	}{
		{529, "Overloaded", turn.FailProvider},
		{0, "API Error: Connection error.", turn.FailProvider},
		{0, "Unable to connect to API: SSL certificate verification failed", turn.FailCLIError},
		{0, "Could not load credentials from any providers", turn.FailCLIError},
		{501, "Not implemented", turn.FailCLIError},
		{429, "Extra usage is required for long context requests.", turn.FailQuota},
		{400, "The provided model identifier is invalid.", turn.FailModelNotFound},
	} {
		assert.Equal(t, c.want, new(hints).failure(p, &line{APIStatus: c.status, Result: c.text}).Code, c.text)
	}
}
