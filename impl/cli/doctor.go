package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/impl/ops/doctor"
)

func doctorCommand() *cobra.Command {
	var d doctor.Doctor
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, the database, the CLIs and mail, and say how to mend each",
		Long: `Check the config, the database, each CLI's version and sign-in, the mail servers and the running server.
Run it as the user who runs the server. It fails if a check does.

With --live it also makes about seven small calls to each profile's model, which count against your plan or key,
and sends one mail to the inbox's own reply address.`,
		Example: `  switchboard doctor
  switchboard doctor --live --config team.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			d.Flags.DataDir, d.Watchdog = dataDir(command), []string{self, watchdogName}
			return examine(command, d)
		},
	}
	command.Flags().StringVar(&d.Flags.File, "config", "", configHelp)
	command.Flags().BoolVar(&d.Live, "live", false, "make real calls, and send a real mail")
	return command
}

func examine(command *cobra.Command, d doctor.Doctor) (err error) {
	ctx, out := command.Context(), outputOf(command)
	var findings []doctor.Finding
	var failed []string
	d.Report = func(f doctor.Finding) {
		if ctx.Err() != nil { // after Ctrl-C every check fails, and that is no finding
			return
		}
		if findings = append(findings, f); f.Verdict == doctor.Fail {
			failed = append(failed, f.Check)
		}
		if !out.asJSON {
			const columns = "%-5s %-24s %s\n"
			below := strings.TrimSuffix("\n"+fmt.Sprintf(columns, "", "", ""), "\n")
			err = cmp.Or(err, out.write(fmt.Sprintf(columns, f.Verdict, f.Check, strings.ReplaceAll(f.Detail, "\n", below))))
		}
	}
	d.Run(ctx)
	if err = cmp.Or(err, ctx.Err(), out.show(findings, "")); err == nil && failed != nil {
		err = fmt.Errorf("these checks failed: %s", strings.Join(failed, ", "))
	}
	return err
}
