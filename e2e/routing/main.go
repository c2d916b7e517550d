// Routing measures the inbox's router on public data sets, and shows what its settings do on training data.
//
//	go run ./e2e/routing tune  -data DIR [-encoder FOLDER]
//	go run ./e2e/routing check -data DIR [-encoder FOLDER]
//	go run ./e2e/routing bench -data DIR [-encoder FOLDER]
//
// docs/inbox-classifier.md says where the data comes from. Only bench reads a test set.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

type options struct {
	data string
	// only picks the inboxes to measure by their names.
	only *regexp.Regexp
	// vectors is nil without an encoder.
	vectors *vectorCache
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	commands := map[string]func(options) error{"tune": tune, "bench": bench, "check": check}
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New("usage: routing tune|check|bench [-data DIR] [-encoder FOLDER] [-cache DIR] [-only PATTERN]")
	}
	var o options
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&o.data, "data", "../shared/cases", "the folder that holds banking77, hwu64 and clinc150")
	model := flags.String("encoder", "", "the folder of a model, such as ~/.switchboard/encoder")
	cache := flags.String("cache", filepath.Join(os.TempDir(), "switchboard-vectors"), "where vectors are kept between runs")
	only := flags.String("only", "", "measure only the inboxes whose names match this pattern")
	_ = flags.Parse(args[1:]) // it exits on an error
	if o.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	if *model != "" {
		if o.vectors, err = openVectorCache(*model, *cache); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, o.vectors.save()) }()
	}
	return commands[args[0]](o)
}
