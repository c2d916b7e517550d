package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func schedulesCommand() *cobra.Command {
	on := func(verb, short string, run func(c *call, id string) error) *cobra.Command {
		return onOne("schedules "+verb+" NAME", short, scheduleNames, run)
	}
	return noun("schedules", "Run templates at set times", `  switchboard schedules set nightly "0 3 * * *" nightly-report
  switchboard schedules list`,
		schedulesSetCommand(),
		&cobra.Command{
			Use: "list", Short: "List the schedules, with their next and last runs", Args: cobra.NoArgs,
			Example: "  switchboard schedules list", RunE: remote(listSchedules),
		},
		on("run", "Start a schedule's run now, and print its id", func(c *call, id string) error {
			started, err := c.RunScheduleWithResponse(c.ctx, id, nil, api.Empty{})
			if err != nil {
				return err
			}
			return c.show(started.JSON202, started.JSON202.ID)
		}),
		on("pause", "Start no more of a schedule's runs", func(c *call, id string) error {
			return c.showSchedule(body(c.PauseScheduleWithResponse(c.ctx, id, api.Empty{})))
		}),
		on("resume", "Go on with a paused schedule, from now", func(c *call, id string) error {
			return c.showSchedule(body(c.ResumeScheduleWithResponse(c.ctx, id, api.Empty{})))
		}),
		on("delete", "Delete a schedule. Its runs go on", func(c *call, id string) error {
			_, err := c.DeleteScheduleWithResponse(c.ctx, id)
			return c.showDeleted(id, err)
		}),
	)
}

func scheduleNames(c *call) ([]string, error) {
	list, err := body(c.ListSchedulesWithResponse(c.ctx))
	if err != nil {
		return nil, err
	}
	return entries(list.Schedules, func(s api.Schedule) (string, string) { return s.ID, s.TemplateID }), nil
}

func schedulesSetCommand() *cobra.Command {
	var folder, timezone string
	command := &cobra.Command{
		Use:     "set NAME CRON TEMPLATE [INPUT=VALUE...]",
		Short:   "Create or replace a schedule, whose runs work in this folder",
		Example: `  switchboard schedules set deps "0 3 * * mon" fix-until-green task="Update the dependencies"`,
		Args:    cobra.MatchAll(cobra.MinimumNArgs(3), firstGiven), ValidArgsFunction: firstFromServer(scheduleNames),
		RunE: remote(func(c *call, args []string) (err error) {
			request := api.ScheduleRequest{Cron: args[1], TemplateID: args[2], Timezone: timezone}
			if request.Inputs, err = readInputs(args[3:]); err != nil {
				return usage("put quotes around the cron expression, and then %v", err)
			}
			if request.Folder, err = absolute(folder); err != nil {
				return err
			}
			return c.showSchedule(body(c.PutScheduleWithResponse(c.ctx, args[0], request)))
		}),
	}
	folderFlag(command, &folder)
	command.Flags().StringVar(&timezone, "timezone", "", "such as Europe/Berlin (default: the server's)")
	return command
}

// nextTime is in the schedule's own time zone, if it has one, so that it agrees with the cron expression.
func nextTime(schedule api.Schedule) string {
	if schedule.Paused {
		return "paused"
	}
	if zone, err := time.LoadLocation(schedule.Timezone); err == nil && schedule.Timezone != "" {
		return schedule.NextAt.In(zone).Format("2006-01-02 15:04 MST")
	}
	return when(schedule.NextAt)
}

func (c *call) showSchedule(schedule *api.Schedule, err error) error {
	if err != nil {
		return err
	}
	return c.show(schedule, "Next: "+nextTime(*schedule))
}

// warnOfBrokenSchedules names the schedules whose inputs are no longer the template's. Saving the template cannot be
// refused for that, since a schedule cannot be given the new inputs first.
func (c *call) warnOfBrokenSchedules(template *api.Template) {
	list, err := body(c.ListSchedulesWithResponse(c.ctx))
	if err != nil {
		c.notef("The template's schedules could not be checked: %v", err)
		return
	}
	inputs := slices.Sorted(slices.Values(template.Inputs))
	for _, schedule := range list.Schedules {
		if schedule.TemplateID == template.ID && !slices.Equal(slices.Sorted(maps.Keys(schedule.Inputs)), inputs) {
			c.notef("The schedule %s cannot run until `switchboard schedules set` gives it the template's inputs: [%s].",
				schedule.ID, strings.Join(template.Inputs, ", "))
		}
	}
}

func listSchedules(c *call, _ []string) error {
	list, err := body(c.ListSchedulesWithResponse(c.ctx))
	if err != nil {
		return err
	}
	text := table("SCHEDULE WHEN TEMPLATE NEXT LAST", list.Schedules, func(s api.Schedule) []any {
		last := "none"
		if run := s.LastRun; run.ID != "" {
			last = fmt.Sprintf("%s %s (%s)", when(run.CreatedAt), run.Status, shortID(run.ID))
		}
		return []any{s.ID, s.Cron + " " + s.Timezone, s.TemplateID, nextTime(s), last}
	})
	var missed strings.Builder
	for _, schedule := range list.Schedules {
		if schedule.Missed != "" {
			missed.WriteString(quoted(schedule.ID+" did not run when it was last due:", schedule.Missed))
		}
	}
	return c.show(list, text+missed.String())
}
