package encoder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/encoder/bert"
	"github.com/switchboard/switchboard/impl/platform/encoder/tokenizer"
)

// The files of a Sentence Transformers model.
const (
	configFile    = "config.json"
	modulesFile   = "modules.json"
	poolingFile   = "1_Pooling/config.json"
	settingsFile  = "sentence_bert_config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

var modelFiles = []string{configFile, modulesFile, poolingFile, settingsFile, tokenizerFile, weightsFile}

// receiptFile is left beside the model by Pull. It holds the Source, so that later damage is noticed.
const receiptFile = "switchboard.json"

// Load reads the model in a folder. Its weights stay open until the Encoder is garbage.
func Load(folder string) (*Encoder, error) {
	e, err := load(folder)
	if err != nil {
		return nil, fmt.Errorf("the encoder in %s cannot be used: %w", folder, err)
	}
	return e, nil
}

func load(folder string) (*Encoder, error) {
	expected := Source{Name: filepath.Base(folder)}
	if err := readJSON(folder, receiptFile, &expected); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found, err := folderSource(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range modelFiles {
		if want, listed := expected.Files[name]; listed && want != found.Files[name] {
			return nil, fmt.Errorf("%s has changed since it was installed. Run `switchboard encoder pull` again", name)
		}
	}
	e := &Encoder{Name: expected.Name, ID: found.id()}
	if err := e.readSettings(folder); err != nil {
		return nil, err
	}
	if err := e.readTokenizer(folder); err != nil {
		return nil, err
	}
	if err := e.readModel(folder); err != nil {
		return nil, err
	}
	_, err = e.Encode("Hello.", e.MaxTokens)
	return e, err
}

func (e *Encoder) readSettings(folder string) error {
	var modules []struct{ Type string }
	var pooling struct {
		// Newer releases of Sentence Transformers write Mode in place of the switches.
		Mode  string `json:"pooling_mode"`
		First bool   `json:"pooling_mode_cls_token"`
		Mean  bool   `json:"pooling_mode_mean_tokens"`
		Max   bool   `json:"pooling_mode_max_tokens"`
	}
	settings := struct {
		MaxTokens int `json:"max_seq_length"`
	}{MaxTokens: 512}
	err := errors.Join(readJSON(folder, modulesFile, &modules), readJSON(folder, poolingFile, &pooling),
		readJSON(folder, settingsFile, &settings))
	if err != nil {
		return err
	}
	for _, module := range modules {
		switch kind := module.Type[strings.LastIndex(module.Type, ".")+1:]; kind {
		case "Transformer", "Pooling", "Normalize":
		default:
			return fmt.Errorf("%s: the module %s cannot be run", modulesFile, kind)
		}
	}
	e.MaxTokens, e.firstTokenOnly = settings.MaxTokens, pooling.First || pooling.Mode == "cls"
	if mean := pooling.Mean || pooling.Mode == "mean"; mean == e.firstTokenOnly || pooling.Max {
		return fmt.Errorf("%s: only pooling by the mean or by the first token can be run", poolingFile)
	}
	return nil
}

func (e *Encoder) readTokenizer(folder string) error {
	data, err := os.ReadFile(filepath.Join(folder, tokenizerFile))
	if err != nil {
		return err
	}
	if e.tokenizer, err = tokenizer.Parse(data); err != nil {
		return fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	return nil
}

func (e *Encoder) readModel(folder string) error {
	var config bert.Config
	if err := readJSON(folder, configFile, &config); err != nil {
		return err
	}
	if err := config.Check(); err != nil {
		return fmt.Errorf("%s: %w", configFile, err)
	}
	if e.MaxTokens = min(e.MaxTokens, config.Positions); e.MaxTokens < 3 {
		return fmt.Errorf("%s: max_seq_length leaves no room for text", settingsFile)
	}
	file, err := os.Open(filepath.Join(folder, weightsFile))
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		e.model, err = bert.Load(config, file, size)
	}
	if err != nil {
		file.Close()
		return fmt.Errorf("%s: %w", weightsFile, err)
	}
	return nil
}

func readJSON(folder, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
