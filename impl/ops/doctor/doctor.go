// Package doctor checks an installation, and says how to mend what is wrong.
package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"syscall"
	"time"

	"github.com/switchboard/switchboard/gen/client"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/sdk"
	"github.com/switchboard/switchboard/models"
)

// patience bounds each check that calls no model.
const patience = 30 * time.Second

// Verdict is how a check came out. Only Fail makes the command fail.
type Verdict string

// The verdicts.
const (
	OK   Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// Finding is the outcome of one check. Unless all is well, its detail says what to do.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

// Doctor holds the options of one run.
type Doctor struct {
	Flags config.Flags
	// Live adds real calls to each profile's model, and a real mail.
	Live bool
	// Watchdog is the command that ends the CLIs if this process dies.
	Watchdog []string
	// Report receives each finding as it is made.
	Report func(Finding)
}

// Run makes every check that it can.
func (d Doctor) Run(ctx context.Context) {
	cfg, err := config.Load(d.Flags, os.Getenv)
	if !d.judge("config", "valid; the data folder is "+cfg.DataDir, err,
		"Correct it. `switchboard init --print` shows an example.") {
		return
	}
	for _, name := range cfg.UnknownVariables(os.Environ()) {
		d.tell("config", Warn, "%s %s.", name, config.UnknownVariable)
	}
	d.checkCertificate("tls", cfg.TLS)
	d.checkCertificate("public_tls", cfg.PublicTLS)
	d.checkDatabase(ctx, cfg)
	profiles, err := d.checkCLIs(ctx, cfg)
	if err != nil {
		d.tell("CLIs", Fail, "%v", err)
	}
	d.checkMail(ctx, cfg)
	server, ready := d.checkServer(ctx)
	if !d.Live {
		return
	}
	for _, name := range ready {
		d.tryProfile(ctx, server, name, capabilitiesOf(profiles.Named(name)))
	}
}

func (d Doctor) tell(check string, verdict Verdict, format string, args ...any) {
	d.Report(Finding{Check: check, Verdict: verdict, Detail: fmt.Sprintf(format, args...)})
}

// judge reports a check that passes unless there is an error, and returns whether it passed.
func (d Doctor) judge(check, passed string, err error, remedy string) bool {
	if err != nil {
		d.tell(check, Fail, "%v\n%s", err, remedy)
	} else {
		d.tell(check, OK, "%s", passed)
	}
	return err == nil
}

// checkDatabase never migrates, since an older server may be using it.
func (d Doctor) checkDatabase(ctx context.Context, cfg config.Config) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := datadir.CheckMove(limited, cfg); err != nil {
		d.tell("database", Fail, "%v", err)
		return
	}
	source := datadir.Source(cfg)
	if models.IsPostgres(source) {
		check, err := models.ReadKeyCheck(limited, source)
		if d.judge("database", "PostgreSQL takes the login", err, "Check the key database, and that PostgreSQL is running.") {
			d.checkKey(cfg, check)
		}
		return
	}
	switch info, err := os.Stat(source); {
	case errors.Is(err, fs.ErrNotExist):
		d.tell("database", OK, "SQLite; the first start will create it")
		d.checkKey(cfg, models.KeyCheck{})
	case err == nil && info.Size() == 0:
		d.tell("database", Warn, "%s is empty, so the server will start with nothing. If it held data, restore a backup.", source)
	default:
		if d.judge("database", "SQLite; every page is sound", models.Verify(ctx, source), "If "+source+" is damaged, restore a backup.") {
			check, _ := models.ReadKeyCheck(ctx, source) // a file without its tables will take any key
			d.checkKey(cfg, check)
		}
	}
}

func (d Doctor) checkKey(cfg config.Config, check models.KeyCheck) {
	if err := datadir.CheckSecretKey(cfg, check); err != nil {
		d.tell("secret key", Fail, "%v", err)
	}
}

func (d Doctor) checkCertificate(key string, files config.TLS) {
	if files.CertFile != "" {
		_, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
		d.judge(key, "the certificate and its key can be read", err, "Check "+key+".cert_file and key_file.")
	}
}

// checkCLIs probes each profile's worker, and returns the profiles, which are closed by then.
func (d Doctor) checkCLIs(ctx context.Context, cfg config.Config) (profile.Set, error) {
	scratch, err := os.MkdirTemp("", "switchboard-doctor")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	supervisor, err := process.NewSupervisor(d.Watchdog)
	if err != nil {
		return nil, err
	}
	defer supervisor.Close()

	runtime := profile.Runtime{ScratchDir: scratch, Supervisor: supervisor, Log: slog.New(slog.DiscardHandler)}
	profiles := profile.NewSet(cfg.Profiles, runtime)
	if len(profiles) == 0 {
		profiles = profile.Detect(ctx, runtime)
	}
	defer profiles.Close()
	if err := cfg.Inbox.Classifier.CheckProfile(profiles.Names()); err != nil {
		d.tell("classifier", Fail, "%v", err)
	}
	for _, p := range profiles {
		switch health := p.Health(ctx); {
		case health.Problem == nil && p.Program() == "":
			d.tell(p.Model(), OK, "%s, which answers", p.Describe(health))
		case health.Problem == nil:
			d.tell(p.Model(), OK, "%s, with a sign-in or key", p.Describe(health))
		case len(cfg.Profiles) == 0 && p.Name != profile.Default: // it is only on PATH; nobody asked for it
			d.tell(p.Model(), Warn, "%s", health.Problem.Message)
		default:
			d.tell(p.Model(), Fail, "%s", health.Problem.Message)
		}
	}
	return profiles, nil
}

// checkServer returns the running server's profiles that are ready. Its PATH and config need not be this shell's.
func (d Doctor) checkServer(ctx context.Context) (server *sdk.Client, ready []string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var status *client.GetStatusResponse
	server, err := sdk.Find(d.Flags.DataDir)
	if err == nil {
		status, err = server.GetStatusWithResponse(ctx)
	}
	switch absent := errors.Is(err, sdk.ErrNoServer) || errors.Is(err, syscall.ECONNREFUSED); {
	case absent && d.Live:
		d.tell("server", Fail, "not running, and the live calls go through it. Start it with `switchboard serve`.")
		return nil, nil
	case absent:
		d.tell("server", Warn, "not running. Start it with `switchboard serve`.")
		return nil, nil
	case err != nil:
		d.tell("server", Fail, "%v\nCheck SWITCHBOARD_URL and SWITCHBOARD_TOKEN, and the server's log.", err)
		return nil, nil
	}
	d.tell("server", OK, "running at %s", server.URL)
	for _, p := range status.JSON200.Readiness.Profiles {
		if p.Ready {
			ready = append(ready, p.Profile)
		} else {
			d.tell("server", Warn, "its profile %s is not ready: %s", p.Profile, p.Message)
		}
	}
	return server, ready
}
