package server_test

import (
	"cmp"
	"net"
	"path/filepath"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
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

func TestAServerThatCannotListenStartsNoJob(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("ok")))
	profiles := harness.Config{"default": harness.Profile(model.CLI(fakemodel.ScriptedWorker))}
	s := harness.Start(t, harness.Config{"profiles": profiles})
	s.Do(s.OwnerToken, "POST", "/v1/bridge/admin/pause", "")
	id := harness.Decode[api.Job](t, s.Do(s.OwnerToken, "POST", "/v1/bridge/jobs", `{"prompt":"x"}`), 202).ID
	s.Stop()
	source := cmp.Or(s.Database, filepath.Join(s.DataDir, "switchboard.db"))
	db, err := models.Open(t.Context(), source)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error { return tx.Exec("DELETE FROM gates").Error }))

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	command := s.Command("serve", "--config", "config.yaml", "--data-dir", s.DataDir, "--listen", "127.0.0.1:0")
	command.Env = append(command.Env, "SWITCHBOARD_PUBLIC_LISTEN="+taken.Addr().String())
	output, err := command.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "choose another address for public_listen")

	var job models.Job
	require.NoError(t, db.Read(t.Context()).Take(&job, "id = ?", id).Error)
	assert.Equal(t, models.JobQueued, job.Status)
	assert.Empty(t, job.AttemptID)
}
