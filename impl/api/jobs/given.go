package jobs

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// givenFiles decodes the pictures and files of a task.
func givenFiles(task *api.JobRequest) (files []models.JobFile, err error) {
	var pictures picture.Reader
	for i, url := range task.Images {
		image, err := pictures.FromURL(url)
		if err != nil {
			refusal := problem.From(err)
			return nil, problem.New(refusal.Status, refusal.Code, "images[%d]%s", i, refusal.Message)
		}
		name := fmt.Sprintf("picture %02d", i+1)
		files = append(files, models.JobFile{Name: name, MediaType: image.MediaType, Data: []byte(image.Data)})
	}
	for i, file := range task.Files {
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(file.Data, "=\r\n"))
		if err != nil {
			return nil, problem.Invalid("files[%d].data: it is not base64.", i)
		}
		files = append(files, models.JobFile{Name: file.Name, Data: data})
	}
	return files, nil
}
