package config_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/switchboard/switchboard/impl/bridge/profile" // it registers the kinds of worker
)

func TestAKindOfWorkerHasKeysOfItsOwn(t *testing.T) {
	t.Parallel()
	got, err := load(t, "profiles: {my-own: {parked: 1, tools: [Read]}, codex: {parked: 1}}",
		map[string]string{"SWITCHBOARD_PROFILES_MY_OWN_PASS_SAMPLING": "true"})
	require.NoError(t, err)
	own, err := json.Marshal(got.Profiles["my-own"].WorkerSettings())
	require.NoError(t, err)
	assert.JSONEq(t, `{"Parked": 1, "Tools": ["Read"], "PassSampling": true}`, string(own))
	assert.Nil(t, got.Profiles["codex"].WorkerSettings())

	for text, want := range map[string]string{
		"profiles: {a: {parked: -1}}":       "profiles.a.parked: cannot be below zero",
		"profiles: {a: {parked: some}}":     "a whole number",
		"profiles:\n  a:\n    parking: 1\n": `line 3: unknown key "parking"`,
	} {
		_, err := load(t, text, nil)
		require.ErrorContains(t, err, want)
	}
}
