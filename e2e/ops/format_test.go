package ops_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models/modelstest"
)

// Each folder of testdata holds one sample as a release stored it, on both databases, and what the API answered then.
// A released folder never changes. A release that has new migrations adds one:
//
//	go test -tags integration ./e2e/ops -run TestEveryReleasedFormat -add-format N
var addFormat = flag.Int("add-format", 0, "write testdata/format-N from this checkout")

const sqliteBackup, postgresDump, formatAnswers = "sqlite.tar.gz", "postgres.sql", "answers.json"

// databases are those on which each format is opened. The integration tests add PostgreSQL.
var databases = []string{"sqlite"}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	t.Parallel()
	testdata := filepath.Join(shared.Root(), "e2e", "ops", "testdata")
	if *addFormat > 0 {
		writeFormat(t, filepath.Join(testdata, fmt.Sprint("format-", *addFormat)))
	}
	folders, err := filepath.Glob(filepath.Join(testdata, "format-*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		for _, database := range databases {
			t.Run(filepath.Base(folder)+"/"+database, func(t *testing.T) {
				t.Parallel()
				n := newNode(t, fakemodel.New(t, echo), onSQLite, newWorld(t).config(), config{"node": "first"})
				n.succeed("restore", filepath.Join(folder, sqliteBackup)) // on PostgreSQL, for the owner's token
				if database == "postgres" {
					n.Config["database"] = loadDump(t, harness.FileText(t, folder, postgresDump))
				}
				n.Restart()
				defer n.Stop() // before its database goes
				n.requireAnswers(harness.FileText(t, folder, formatAnswers))

				n.must("POST", "/v1/bridge/admin/resume", "")
				newest := harness.Decode[api.JobList](t, n.get("/v1/bridge/jobs?order=desc&limit=1"), 200).Jobs[0]
				assert.Equal(t, new("Echo: Still queued"), n.ended(newest.ID).Result)
				assert.Equal(t, fakemodel.DefaultUsage.Cached, n.job(newest.ID).CachedTokens)
				assert.Equal(t, int64(3), harness.Decode[api.InboxQueue](t, n.get("/v1/inbox/queue"), 200).Open)
				assert.Len(t, harness.Decode[api.InboxStats](t, n.get("/v1/inbox/stats?days=3660"), 200).Responders, 2)
				n.respond(n.send(letter("Years later")), "Still here.")
			})
		}
	}
}

func (n node) requireAnswers(recorded string) {
	var want map[string]json.RawMessage
	require.NoError(n.t, json.Unmarshal([]byte(recorded), &want))
	decode := func(text []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		require.NoError(n.t, decoder.Decode(&value))
		return value
	}
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(want)), func(path string) bool { return path == eventsPath })
	for path, got := range n.answers(paths) {
		assertHolds(n.t, path, decode(want[path]), decode(got))
	}
}

// assertHolds lets an object have more fields than it had, as a later release may give it.
func assertHolds(tb testing.TB, place string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			if name != "resetsAt" { // the end of a budget's period depends on today's date
				assertHolds(tb, place+"."+name, value, fields[name])
			}
		}
	case []any:
		items, _ := got.([]any)
		require.Len(tb, items, len(want), place)
		for i, item := range want {
			assertHolds(tb, fmt.Sprintf("%s[%d]", place, i), item, items[i])
		}
	default:
		assert.Equal(tb, want, got, place)
	}
}

func loadDump(t *testing.T, dump string) (url string) {
	url = modelstest.PostgresURL(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), dump)
	require.NoError(t, err)
	return url
}

func writeFormat(t *testing.T, folder string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(folder), 0o755))
	require.NoError(t, os.Mkdir(folder, 0o755), "a released format never changes")
	w, url := newWorld(t), modelstest.PostgresURL(t)
	n := start(t, fakemodel.New(t, echo), onSQLite, w.config(), config{"node": "first"})
	answers, err := json.MarshalIndent(n.answers(n.fillWithSample(w)), "", " ")
	require.NoError(t, err)
	n.Stop()
	n.succeed("backup", filepath.Join(folder, sqliteBackup), "--config", "config.yaml")
	n.succeed("migrate", "--to", url, "--config", "config.yaml")
	dump, err := exec.Command(filepath.Join(shared.Root(), "tools", "conda", "bin", "pg_dump"), "--inserts",
		"--no-owner", url).Output()
	require.NoError(t, err)
	// Comments, and what only psql understands.
	dump = regexp.MustCompile(`(?m)^(--|\\(un)?restrict ).*\n+`).ReplaceAll(dump, nil)
	require.NoError(t, os.WriteFile(filepath.Join(folder, postgresDump), dump, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(folder, formatAnswers), append(answers, '\n'), 0o644))
}
