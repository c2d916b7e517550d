package cli

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/version"
)

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the queue, and each profile's readiness and quota", Example: "  switchboard status",
		Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			status, err := c.status()
			if err != nil {
				return err
			}
			queue := fmt.Sprintf("%d running, %d queued", status.ActiveJobs, status.QueuedJobs)
			if status.Scheduler.Paused {
				queue += ", paused by the owner"
			}
			var text strings.Builder
			text.WriteString(facts("Server", c.URL, "Version", status.Version, "Caller", status.Access.ID, "Jobs",
				queue) + "\n")
			text.WriteString(table("PROFILE CLI STATE QUOTA", status.Readiness.Profiles, profileRow))
			for _, p := range status.Readiness.Profiles {
				if p.Message != "" {
					text.WriteString(quoted(p.Profile+":", p.Message))
				}
			}
			for _, gate := range status.Scheduler.Gates {
				text.WriteString(quoted(gateHeading(gate), gate.Message))
			}
			return c.show(status, text.String())
		}),
	}
}

func gateHeading(gate api.Gate) string {
	heading := join(gate.Profiles)
	if gate.Model != "" {
		heading += " (the model " + gate.Model + ")"
	}
	if gate.RetryAt == 0 {
		return heading + ", held:"
	}
	return heading + ", held until " + when(time.UnixMilli(gate.RetryAt)) + ":"
}

func profileRow(p api.ProfileReadiness) []any {
	state := "ready"
	if !p.Ready {
		state = "not ready"
	}
	var windows []string
	for _, window := range p.Quota.Windows {
		windows = append(windows, percent(window.Used)+" of "+window.Name)
	}
	for _, quota := range p.ModelQuotas {
		for _, window := range quota.Windows {
			windows = append(windows, percent(window.Used)+" of "+window.Name+" ("+quota.Limit+")")
		}
	}
	return []any{p.Profile, string(p.Worker) + " " + p.CLIVersion, state, strings.Join(windows, ", ")}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print this program's version", Example: "  switchboard version", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{version.String(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			return outputOf(command).
				show(build, fmt.Sprintf("switchboard %s, %s, %s", build.Version, build.Go, build.Platform))
		},
	}
}
