package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
)

// row is a text and its intent.
type row struct{ text, intent string }

type rows []row

func readCSV(path string, separator rune) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes = separator, true
	if _, err := reader.Read(); err != nil { // the header
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return reader.ReadAll()
}

// banking77 is PolyAI's (Casanueva and others, 2020; CC BY 4.0). Its parts are train and test.
func banking77(data, part string) (all rows, err error) {
	records, err := readCSV(filepath.Join(data, "banking77", part+".csv"), ',')
	for _, record := range records {
		all = append(all, row{record[0], record[1]})
	}
	return all, err
}

// hwu64 is the training part of the first fold of Liu, Eshghi, Swietojanski and Rieser's set (2019; CC BY 4.0).
func hwu64(data string) (all rows, err error) {
	folder := filepath.Join(data, "hwu64")
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		records, err := readCSV(filepath.Join(folder, file.Name()), ';')
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			all = append(all, row{record[4], record[1] + "_" + record[2]})
		}
	}
	return all, nil
}

// clinc150 is Larson and others' (2019; CC BY 3.0). Its parts include train, test and oos_test, which is off-topic.
func clinc150(data string) (map[string]rows, error) {
	raw, err := os.ReadFile(filepath.Join(data, "clinc150", "data_full.json"))
	if err != nil {
		return nil, err
	}
	var pairs map[string][][2]string
	err = json.Unmarshal(raw, &pairs)
	parts := map[string]rows{}
	for name, part := range pairs {
		for _, pair := range part {
			parts[name] = append(parts[name], row{pair[0], pair[1]})
		}
	}
	return parts, err
}

func (r rows) intents() []string {
	seen := map[string]bool{}
	for _, row := range r {
		seen[row.intent] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func (r rows) where(keep func(intent string) bool) rows {
	return slices.DeleteFunc(slices.Clone(r), func(row row) bool { return !keep(row.intent) })
}

func (r rows) of(intents []string) rows {
	return r.where(func(intent string) bool { return slices.Contains(intents, intent) })
}

// split draws at most count rows of each intent, and returns the others too.
func (r rows) split(count int, seed uint64) (drawn, rest rows) {
	taken := map[string]int{}
	for _, row := range shuffled(r, seed) {
		if taken[row.intent]++; taken[row.intent] <= count {
			drawn = append(drawn, row)
		} else {
			rest = append(rest, row)
		}
	}
	return drawn, rest
}

func shuffled[List ~[]Item, Item any](list List, seed uint64) List {
	list = slices.Clone(list)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// actions makes one of each intent, with its name, no description and at most so many examples.
func (r rows) actions(examples int, seed uint64) (actions []router.Action) {
	drawn, _ := r.split(examples, seed)
	byIntent := map[string][]string{}
	for _, row := range drawn {
		byIntent[row.intent] = append(byIntent[row.intent], row.text)
	}
	for _, intent := range r.intents() {
		actions = append(actions, router.Action{Name: intent, Examples: byIntent[intent]})
	}
	return actions
}

// inLetters puts each text among four off-topic ones, as paragraphs.
func (r rows) inLetters(offTopic rows) (letters rows) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, original := range r {
		var paragraphs []string
		for range 4 {
			paragraphs = append(paragraphs, offTopic[random.IntN(len(offTopic))].text)
		}
		paragraphs = slices.Insert(paragraphs, random.IntN(5), original.text)
		letters = append(letters, row{strings.Join(paragraphs, "\n\n"), original.intent})
	}
	return letters
}
