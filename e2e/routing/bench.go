package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/e2e/shared"
)

// bench measures on the test sets. With no CLINC150 in the data folder, it measures Banking77 alone.
func bench(o options) error {
	train, trainErr := banking77(o.data, "train")
	test, testErr := banking77(o.data, "test")
	notBanking, listErr := notAboutBanking()
	if err := errors.Join(trainErr, testErr, listErr); err != nil {
		return err
	}
	inboxes := []inbox{
		whole("Banking77, 10 examples", train, test, notBanking, 10, 5),
		whole("Banking77, all examples", train, test, notBanking, all, 1),
		three("3 of Banking77", train, test, notBanking),
	}

	clinc, err := clinc150(o.data)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(os.Stderr, "CLINC150 is left out:", err)
		return report(inboxes, o)
	}
	if err != nil {
		return err
	}
	offTopic := clinc["oos_test"]
	bothTrain, bothTest := slices.Concat(train, clinc["train"]), slices.Concat(test, clinc["test"])
	return report(append(inboxes,
		whole("CLINC150, 10 examples", clinc["train"], clinc["test"], offTopic, 10, 5),
		whole("CLINC150, all examples", clinc["train"], clinc["test"], offTopic, all, 1),
		three("3 of CLINC150", clinc["train"], clinc["test"], offTopic),
		whole("both sets, 227 actions", bothTrain, bothTest, offTopic, 10, 2),
	), o)
}

// notAboutBanking stands in for the off-topic part that Banking77 lacks.
func notAboutBanking() (texts rows, err error) {
	raw, err := os.ReadFile(filepath.Join(shared.Root(), "e2e", "routing", "testdata", "not-banking.txt"))
	for line := range strings.Lines(string(raw)) {
		if !strings.HasPrefix(line, "#") {
			texts = append(texts, row{text: strings.TrimSpace(line)})
		}
	}
	return texts, err
}
