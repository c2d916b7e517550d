package server_test

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestSystemRoutesNeedNoToken(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	assert.JSONEq(t, `{"status":"ok"}`, s.Do("", "GET", "/healthz", "").Body)
	assert.JSONEq(t, `{"status":"ok"}`, s.Do("", "GET", "/readyz", "").Body)

	document, err := openapi3.NewLoader().LoadFromData([]byte(s.Do("", "GET", "/openapi.json", "").Body))
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	assert.Equal(t, "getHealth", document.Paths.Value("/healthz").Get.OperationID)
}

func TestASecondServerOnOneFolderSaysSoAndExits(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	output, err := s.Command("serve", "--data-dir", s.DataDir, "--listen", "127.0.0.1:0").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "a Switchboard server is already using")

	s.Kill()
	s.Restart()
	assert.Equal(t, 200, s.Do("", "GET", "/readyz", "").Status)
}
