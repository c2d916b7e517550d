package models

// StoredResponse marks a job as a response of the Responses API that can be read and referred to.
// It holds what the job's own request does not.
type StoredResponse struct {
	JobID string `gorm:"primaryKey"`
	// PreviousID is the response that it followed, as the caller named it.
	PreviousID string
	// HasInstructions says that the request's first system text is the response's instructions, which the next does not
	// inherit.
	HasInstructions bool
	Metadata        map[string]string `gorm:"serializer:json"`
}
