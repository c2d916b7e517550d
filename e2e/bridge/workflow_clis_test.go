//go:build integration

package bridge_test

import (
	"testing"

	"github.com/switchboard/switchboard/e2e/fakemodel"
)

func TestOneCLIWritesAndAnotherReviewsSideBySide(t *testing.T) {
	t.Parallel()
	testWriteAndReview(t, fakemodel.Workers[0], fakemodel.Workers[len(fakemodel.Workers)-1])
}
