package jobs

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// giveFiles adds the pictures and files that came with the task to a request. The files lie outside the job's folder,
// so they cannot be mistaken for its work, and only until the attempt ends.
func (a *attempt) giveFiles(ctx context.Context, request *worker.AgentRequest) (remove func(), err error) {
	if len(a.job.Given) == 0 {
		return func() {}, nil
	}
	dir := a.temporaryFolder("given")
	remove = func() { _ = os.RemoveAll(dir) }
	var files []models.JobFile
	err = cmp.Or(a.engine.db.Read(ctx).Order("name").Find(&files, "job_id = ?", a.job.ID).Error, os.MkdirAll(dir, 0o700))

	var images []turn.Image
	var paths []string
	for _, file := range files {
		if file.MediaType != "" {
			images = append(images, turn.Image{MediaType: file.MediaType, Data: string(file.Data)})
			continue
		}
		path := filepath.Join(dir, file.Name)
		paths, request.GivenDir = append(paths, path), dir
		err = cmp.Or(err, os.WriteFile(path, file.Data, 0o400))
	}
	if request.Session != "" { // the session has had them since its first prompt
		return remove, err
	}
	request.Images = images
	if len(paths) > 0 {
		request.Prompt = "These files come with the task. They are temporary and only for reading, so save whatever " +
			"you make of them in your working folder.\n" + strings.Join(paths, "\n") + "\n\n" + request.Prompt
	}
	return remove, err
}

// checkFileNames refuses a name that is more than a file's, or that another file has too.
func checkFileNames(files []models.JobFile) error {
	taken := map[string]bool{}
	for _, file := range files {
		name := file.Name
		if !filepath.IsLocal(name) || name == "." || len(name) > 255 || strings.ContainsAny(name, `/\`) ||
			strings.ContainsFunc(name, unicode.IsControl) {
			return problem.Invalid("files: %.100q is not the name of a file. Leave its folder out.", name)
		}
		if taken[strings.ToLower(name)] {
			return problem.Invalid("files: two are named %.100q. Rename one.", name)
		}
		taken[strings.ToLower(name)] = true
	}
	return nil
}
