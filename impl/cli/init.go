package cli

import (
	_ "embed" // for the starting configuration
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/sdk"
)

//go:embed init.yaml
var startingConfig string

func initCommand() *cobra.Command {
	var onlyPrint bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a commented config.yaml into the data folder",
		Example: `  switchboard init
  switchboard init --print > team.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			out := outputOf(command)
			if onlyPrint {
				return out.show(startingConfig, startingConfig)
			}
			folder, err := sdk.DataDir(dataDir(command))
			if err != nil {
				return err
			}
			written := struct {
				Path string `json:"path"`
			}{filepath.Join(folder, "config.yaml")}
			if err := create(written.Path, startingConfig); err != nil {
				return err
			}
			return out.show(written, "Wrote "+written.Path+". Edit it, then run `switchboard doctor`.")
		},
	}
	command.Flags().BoolVar(&onlyPrint, "print", false, "print it instead")
	return command
}

// create never replaces a file. Only its owner may read the new one, since passwords will go into it.
func create(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is already there, and is left as it is. --print shows a fresh one", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
