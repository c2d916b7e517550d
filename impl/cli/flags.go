package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/switchboard/switchboard/gen/spec"
)

// wordFlagError replaces what Go says of a number or a switch that it cannot parse.
func wordFlagError(_ *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && errors.Is(err, strconv.ErrSyntax) {
		wanted := "a whole number, in digits alone"
		if invalid.GetFlag().Value.Type() == "bool" {
			wanted = "true or false"
		}
		return fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, wanted, invalid.GetValue())
	}
	return err
}

// paging holds the flags of a list.
type paging struct {
	limit  int
	cursor string
}

func (p *paging) addTo(command *cobra.Command) *cobra.Command {
	command.Flags().IntVarP(&p.limit, "limit", "n", 20, "how many to list, up to 200")
	command.Flags().StringVar(&p.cursor, "cursor", "", "go on from the cursor that the page before gave")
	return command
}

// word is one of the contract's enumerations.
type word interface {
	~string
	Valid() bool
}

// choice is a flag whose values are words of an enumeration, in any letter case.
type choice[Word word] struct {
	schema string
	many   bool
	words  []Word
}

// choiceFlag adds a flag for the enumeration that the contract calls schema.
func choiceFlag[Word word](command *cobra.Command, into *choice[Word], name, schema, help string) {
	into.schema = schema
	command.Flags().Var(into, name, help)
	completeFlag(command, name, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return enumeration(schema), cobra.ShellCompDirectiveNoFileComp
	})
}

func (c *choice[Word]) Set(text string) error {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(",; ", r) })
	if len(all) == 0 { // as from an unset variable, which must not mean the default
		all = []string{text}
	}
	for _, typed := range all {
		chosen := Word(strings.ReplaceAll(typed, "-", "_"))
		if !chosen.Valid() {
			return fmt.Errorf("choose from %s", strings.Join(enumeration(c.schema), ", "))
		}
		c.words = append(c.words, chosen)
	}
	if !c.many && len(c.words) > 1 {
		return fmt.Errorf("choose only one of %s", join(c.words))
	}
	return nil
}

func (c *choice[Word]) String() string { return join(c.words) }

func (c *choice[Word]) Type() string {
	if c.many {
		return "words"
	}
	return "word"
}

// one is the chosen word, or empty.
func (c *choice[Word]) one() Word { return Word(c.String()) }

// enumeration reads the contract, which takes a moment, so it is only for completions and errors.
func enumeration(schema string) (words []string) {
	if document, err := spec.GetSpec(); err == nil {
		for _, value := range document.Components.Schemas[schema].Value.Enum {
			words = append(words, fmt.Sprint(value))
		}
	}
	return words
}

func profileFlag(command *cobra.Command, into *string) {
	command.Flags().StringVarP(into, "profile", "p", "",
		"the profile to run (default: the one named default, else the first)")
	completeFlag(command, "profile", fromServer(profileNames))
}

// applyFlags sets each field whose flag was given, and reports whether any was.
func applyFlags(command *cobra.Command, fields map[string]*string) (changed bool) {
	for name, field := range fields {
		if flag := command.Flag(name); flag.Changed {
			*field, changed = flag.Value.String(), true
		}
	}
	return changed
}
