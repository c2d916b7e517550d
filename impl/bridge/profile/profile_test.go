package profile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

func TestAnAccountDependsOnlyOnWhoIsBilled(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	// A setup is variables and arguments, separated by spaces. A variable's name is in capitals.
	account := func(kind, setup string) string {
		settings := config.DefaultProfile(kind)
		settings.Env = map[string]string{}
		for word := range strings.FieldsSeq(setup) {
			if name, value, found := strings.Cut(word, "="); found && name == strings.ToUpper(name) {
				settings.Env[name] = value
			} else {
				settings.Args = append(settings.Args, word)
			}
		}
		return profile.New("p", settings, nil).Account
	}
	const tools = "GITHUB_TOKEN=a JAVA_HOME=/j AWS_PROFILE=dev STRIPE_API_KEY=k DATABASE_URL=u "
	for _, c := range []struct {
		kind, first, second string
		same                bool
	}{
		{"claude", "", tools + "OPENAI_API_KEY=k CODEX_HOME=/c CLAUDE_CODE_USE_BEDROCK=0", true},
		{"claude", "", "HOME=" + home + ` --settings={"effortLevel":"low"} --setting-sources=user`, true},
		{"claude", "ANTHROPIC_API_KEY=k", "ANTHROPIC_API_KEY=k HOME=/other", true},
		{"claude", "", "ANTHROPIC_API_KEY=k", false},
		{"claude", "", "CLAUDE_CONFIG_DIR=/other", false},
		{"claude", "", `--settings {"apiKeyHelper":"pass"}`, false},
		{"claude", "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=a", "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=b", false},
		{"codex", "", tools + "ANTHROPIC_API_KEY=k CODEX_HOME=" + home + "/.codex/ -c default_permissions=profile", true},
		{"codex", "", "CODEX_HOME=/other", false},
		{"codex", "", "-c model_provider=local", false},
		{"codex", "-c model_providers.p.env_key=MINE MINE=a", "-c model_providers.p.env_key=MINE MINE=b", false},
	} {
		assert.Equal(t, c.same, account(c.kind, c.first) == account(c.kind, c.second), "%+v", c)
	}
	assert.NotEqual(t, account("claude", ""), account("codex", ""))
}

func TestEachLimitKeepsItsOwnQuota(t *testing.T) {
	p := profile.New("p", config.DefaultProfile("claude"), nil)
	p.NoteQuota(worker.Quota{})
	p.NoteQuota(worker.Quota{Limit: "opus", Exhausted: true})
	assert.False(t, p.Quota().Exhausted)
	require.Len(t, p.ModelQuotas(), 1)
	assert.True(t, p.ModelQuotas()[0].Exhausted)
}

type inferenceOnly struct {
	worker.Worker
	worker.Inferrer
}

func TestAProfileRefusesWhatItsWorkerCannotDo(t *testing.T) {
	p := profile.New("p", config.DefaultProfile("codex"), inferenceOnly{})
	_, err := p.Inferrer()
	require.NoError(t, err)
	_, err = p.Agent()
	require.ErrorContains(t, err, "cannot run agent jobs")

	require.NoError(t, p.CheckPrompt(strings.Repeat("雪", 1<<20)))
	assert.Equal(t, 413, problem.From(p.CheckPrompt(strings.Repeat("x", 1<<20+1))).Status)
}
