package modelstest

import (
	"context"
	"crypto/rand"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/models"
)

// Password is in every URL, so that a test can look for it where it must not be.
const Password = "database-password"

// nobody is the user that runs PostgreSQL for root, which it refuses to run as.
const nobody = 65534

// Postgres is a real server, on a socket in a temporary folder.
type Postgres struct {
	folder  string
	prefix  string
	durable bool
	process *exec.Cmd
	// lifeline ends the server when it is closed, as it also is when the test binary dies.
	lifeline io.Closer
	// migrating makes the database that MigratedPostgresURL copies.
	migrating sync.Once
}

// common is the server that the running tests share. The last to end removes it.
var common struct {
	sync.Mutex
	server *Postgres
	users  int
}

// PostgresURL names a new, empty database.
func PostgresURL(tb testing.TB) string {
	tb.Helper()
	return commonPostgres(tb).NewDatabase(tb)
}

// MigratedPostgresURL names a new database that has every table and no data. Copying one is far quicker than migrating.
func MigratedPostgresURL(tb testing.TB) string {
	tb.Helper()
	p := commonPostgres(tb)
	p.migrating.Do(func() {
		require.NoError(tb, p.exec("CREATE DATABASE migrated"))
		db, err := models.Open(tb.Context(), p.url("migrated"))
		require.NoError(tb, err)
		require.NoError(tb, db.Close())
	})
	return p.copyOf(tb, "migrated")
}

func commonPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	common.Lock()
	defer common.Unlock()
	if common.users == 0 {
		common.server = newPostgres(tb)
	}
	common.users++
	tb.Cleanup(func() {
		common.Lock()
		defer common.Unlock()
		if common.users--; common.users == 0 {
			common.server.remove()
		}
	})
	return common.server
}

// StartPostgres returns a server of the test's own, which it may stop.
func StartPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	p := newPostgres(tb)
	tb.Cleanup(p.remove)
	return p
}

func newPostgres(tb testing.TB) *Postgres {
	//nolint:usetesting // a socket's path must be short, and the server outlives one test
	folder, err := os.MkdirTemp("/tmp", "postgres")
	require.NoError(tb, err)
	p := &Postgres{folder: folder}
	_, p.durable = tb.(*testing.B)
	p.prefix, err = filepath.EvalSymlinks(filepath.Join(shared.Root(), "tools", "conda"))
	require.NoError(tb, err, "make tools installs PostgreSQL")
	if os.Geteuid() == 0 {
		require.NoError(tb, os.Chown(folder, nobody, nobody))
		p.reachAsNobody(tb)
	}
	output, err := p.command(p.prefix+"/bin/initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8",
		// As usual, its text does not sort by bytes.
		"--locale=C", "--locale-provider=icu", "--icu-locale=en", "data").CombinedOutput()
	require.NoError(tb, err, "%s", output)
	p.Start(tb)
	return p
}

// reachAsNobody copies the programs out of a checkout that only root can enter.
func (p *Postgres) reachAsNobody(tb testing.TB) {
	if p.command(p.prefix+"/bin/postgres", "--version").Run() == nil {
		return
	}
	const script = `mkdir -p "$1/bin" "$1/lib" && cp bin/initdb bin/postgres "$1/bin" &&
		cp -a lib/*.so* "$1/lib" && cp -a share "$1" && chmod -R a+rX "$1"`
	copying := exec.Command("sh", "-c", script, "sh", filepath.Join(p.folder, "programs"))
	copying.Dir, p.prefix = p.prefix, filepath.Join(p.folder, "programs")
	output, err := copying.CombinedOutput()
	require.NoError(tb, err, "%s", output)
}

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = p.folder, []string{}
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return command
}

// Start returns once the server answers. Only for a benchmark does it flush to disk.
func (p *Postgres) Start(tb testing.TB) {
	tb.Helper()
	args := []string{"-c", `"$@" 2>>log & read -r _; kill -QUIT $!; wait`, "sh",
		p.prefix + "/bin/postgres", "-D", "data", "-k", p.folder, "-h", "", "-N", "1000"}
	if !p.durable {
		// Autovacuum would visit each of the hundreds of databases that tests leave behind.
		args = append(args, "-F", "--autovacuum=off", "--full_page_writes=off")
	}
	p.process = p.command("/bin/sh", args...)
	var err error
	p.lifeline, err = p.process.StdinPipe()
	require.NoError(tb, err)
	require.NoError(tb, p.process.Start())
	for deadline := time.Now().Add(90 * time.Second); p.exec("SELECT 1") != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(p.folder, "log"))
			require.FailNow(tb, "PostgreSQL did not start", "%s", log)
		}
	}
}

// Stop ends the server at once, as a crash would.
func (p *Postgres) Stop() {
	p.lifeline.Close()
	_ = p.process.Wait() // it may have been stopped before
}

func (p *Postgres) remove() {
	p.Stop()
	os.RemoveAll(p.folder)
}

// NewDatabase returns the URL of an empty database.
func (p *Postgres) NewDatabase(tb testing.TB) string {
	tb.Helper()
	return p.copyOf(tb, "template1")
}

func (p *Postgres) copyOf(tb testing.TB, template string) string {
	tb.Helper()
	name := "test" + strings.ToLower(rand.Text())
	require.NoError(tb, p.exec("CREATE DATABASE "+name+" TEMPLATE "+template))
	return p.url(name)
}

func (p *Postgres) url(database string) string {
	return "postgres://postgres:" + Password + "@/" + database + "?host=" + url.QueryEscape(p.folder)
}

func (p *Postgres) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
