package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, complete)) // fails only for a flag that was never added
}

// fromServer completes with what the server lists. Each entry is a value and, after a tab, what it is.
func fromServer(list func(*call) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) (entries []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), 3*time.Second)
		defer cancel()
		if client, err := dial(command); err == nil {
			entries, _ = list(&call{Client: client, ctx: ctx}) // there is nowhere to show an error
		}
		return entries, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// firstFromServer is fromServer for a command's first argument alone.
func firstFromServer(list func(*call) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return fromServer(list)(command, args, typed)
	}
}

func entries[T any](items []T, describe func(T) (value, meaning string)) (list []string) {
	for _, item := range items {
		value, meaning := describe(item)
		list = append(list, cobra.CompletionWithDesc(value, harmless(oneLine(meaning, cellWidth))))
	}
	return list
}
