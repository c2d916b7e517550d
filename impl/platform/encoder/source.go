package encoder

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Source is a model that can be installed: a pinned revision on Hugging Face, or a folder.
type Source struct {
	Name     string          `json:"name"`
	Revision string          `json:"revision,omitempty"`
	Files    map[string]File `json:"files"`
	// Alias is the short name by which a user asks for an offered model.
	Alias string `json:"-"`
	// folder is empty for a model on Hugging Face.
	folder string
}

// File is what a file of a model must turn out to be.
type File struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Offered are the models that can be downloaded. The first is the default. Both are under the Apache 2.0 licence.
var Offered = []Source{
	{
		Alias:    "english",
		Name:     "sentence-transformers/all-MiniLM-L6-v2",
		Revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		Files: map[string]File{
			configFile:    {612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			modulesFile:   {349, "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"},
			poolingFile:   {190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
			settingsFile:  {53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"},
			tokenizerFile: {466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			weightsFile:   {90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	},
	{
		Alias:    "multilingual",
		Name:     "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
		Revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		Files: map[string]File{
			configFile:    {645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			modulesFile:   {229, "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460"},
			poolingFile:   {190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
			settingsFile:  {53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"},
			tokenizerFile: {9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			weightsFile:   {470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
	},
}

// FindOffered takes a model's alias, or its name with or without its publisher, in any letter case.
func FindOffered(name string) (Source, bool) {
	for _, source := range Offered {
		for _, known := range []string{source.Alias, source.Name, path.Base(source.Name)} {
			if strings.EqualFold(strings.TrimSpace(name), known) {
				return source, true
			}
		}
	}
	return Source{}, false
}

// FindSource takes the name of an offered model, or the path of a folder.
func FindSource(name string) (Source, error) {
	if source, found := FindOffered(name); found {
		return source, nil
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return Source{}, fmt.Errorf("%q is neither english, multilingual nor a folder. "+
			"For another model, download it yourself and give its folder", name)
	}
	folder, err := filepath.Abs(name)
	if err != nil {
		return Source{}, err
	}
	source, err := folderSource(folder)
	if err != nil {
		return Source{}, fmt.Errorf("%s holds no Sentence Transformers model: %w", name, err)
	}
	return source, nil
}

// Size is the sum of the model's files, in bytes.
func (s Source) Size() (total int64) {
	for _, file := range s.Files {
		total += file.Size
	}
	return total
}

// Is reports whether an encoder was loaded from exactly these files.
func (s Source) Is(e *Encoder) bool { return s.id() == e.ID }

func (s Source) id() string {
	hash := sha256.New()
	for _, name := range modelFiles {
		hash.Write([]byte(s.Files[name].SHA256))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func folderSource(folder string) (Source, error) {
	source := Source{Name: filepath.Base(folder), Files: map[string]File{}, folder: folder}
	for _, name := range modelFiles {
		file, err := os.Open(filepath.Join(folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			return source, fmt.Errorf("%s is missing", name)
		}
		if err != nil {
			return source, err
		}
		source.Files[name], err = copyAndHash(io.Discard, file)
		file.Close()
		if err != nil {
			return source, err
		}
	}
	return source, nil
}

func copyAndHash(to io.Writer, from io.Reader) (File, error) {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(to, hash), from)
	return File{Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}
