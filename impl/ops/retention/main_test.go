package retention_test

import (
	"testing"

	"github.com/switchboard/switchboard/impl/bridge/jobstest"
)

func TestMain(m *testing.M) { jobstest.Main(m) }
