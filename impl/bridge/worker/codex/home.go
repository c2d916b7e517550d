package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// Codex has no setting that stops it from reading some files in its home. Where the user has such files, it is given
// another home, made of links to everything else. It writes a renewed sign-in through the link.

// fileStore keeps Codex from using the system's keyring, where a sign-in is filed under the path of its home.
const fileStore = `cli_auth_credentials_store="file"`

// alwaysLinked are linked even if they do not exist yet, so that Codex makes them in the user's home.
var alwaysLinked = []string{configFile, signInFile, "auth.lock", "auth.json.lock"}

// hiding returns a launch that cannot see these entries of the user's home. It is unchanged if none of them is in use.
func hiding(p *program.Program, l program.Launch, hidden []string) (program.Launch, error) {
	home := homeDir(p.Environment())
	inUse := slices.IndexFunc(hidden, func(name string) bool { return hasContent(filepath.Join(home, name)) })
	if inUse < 0 {
		return l, nil
	}
	if usesKeyring(home) {
		return l, &turn.Failure{Code: turn.FailIsolation, Message: "Codex would read the user's " + hidden[inUse] +
			", and cannot be kept from that while its sign-in is in the keyring. Give the profile a CODEX_HOME of its " +
			"own, or set " + fileStore + " in Codex's " + configFile + " and sign in again."}
	}
	mirror, err := p.Scratch("home-without-" + strings.Join(hidden, "-"))
	if err != nil {
		return l, err
	}
	if err := link(home, mirror, hidden); err != nil {
		return l, p.Fail(turn.FailCLICrashed, "its home cannot be prepared: "+err.Error())
	}
	l.Args = append(l.Args, "-c", fileStore)
	l.Switches = map[string]string{"CODEX_SQLITE_HOME": home}
	l.Forced = map[string]string{"CODEX_HOME": mirror}
	return l, nil
}

// hasContent reports whether path is a file or a folder that is not empty.
func hasContent(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if info.IsDir() {
		entries, _ := os.ReadDir(path)
		return len(entries) > 0
	}
	return info.Size() > 0
}

// usesKeyring reports whether the user's settings choose the keyring, and the sign-in is not in a file all the same.
func usesKeyring(home string) bool {
	settings, _ := os.ReadFile(filepath.Join(home, configFile)) // there need not be any
	return keyringSetting.Match(settings) && !hasContent(filepath.Join(home, signInFile))
}

func link(home, mirror string, hidden []string) error {
	home, err := filepath.Abs(home)
	if err != nil {
		return err
	}
	// A link to a folder that is missing would keep Codex from making it.
	if err := os.MkdirAll(filepath.Join(home, sessionsFolder), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(home)
	if err != nil {
		return err
	}
	names := slices.Clone(alwaysLinked)
	for _, entry := range entries {
		// Codex finds its databases through CODEX_SQLITE_HOME.
		if !slices.Contains(hidden, entry.Name()) && !strings.Contains(entry.Name(), ".sqlite") {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		err := os.Symlink(filepath.Join(home, name), filepath.Join(mirror, name))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
