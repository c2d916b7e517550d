package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/platform/encoder"
)

// vectorCache encodes each text once, and keeps the vectors in a file that is named for the encoder.
type vectorCache struct {
	encoder *encoder.Encoder
	file    string
	known   map[string]encoder.Vector
}

func openVectorCache(model, folder string) (*vectorCache, error) {
	loaded, err := encoder.Load(model)
	if err != nil {
		return nil, err
	}
	c := &vectorCache{encoder: loaded, file: filepath.Join(folder, loaded.ID), known: map[string]encoder.Vector{}}
	data, err := os.ReadFile(c.file)
	if errors.Is(err, fs.ErrNotExist) {
		return c, os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return nil, err
	}
	return c, gob.NewDecoder(bytes.NewReader(data)).Decode(&c.known)
}

func (c *vectorCache) encode(text string) (encoder.Vector, error) {
	if c.known[text] == nil {
		encoding, err := c.encoder.Encode(text, router.MaxTokens)
		if err != nil {
			return nil, err
		}
		c.known[text] = encoding.Vector
	}
	return c.known[text], nil
}

func (c *vectorCache) save() error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(c.known); err != nil {
		return err
	}
	return os.WriteFile(c.file, data.Bytes(), 0o600)
}
