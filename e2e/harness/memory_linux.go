package harness

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/stretchr/testify/require"
)

// PeakMiB is the most memory that the server's process has held.
func (s *Server) PeakMiB() int {
	status := FileText(s.tb, fmt.Sprint("/proc/", s.PID(), "/status"))
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindStringSubmatch(status)[1])
	require.NoError(s.tb, err)
	return peak >> 10
}
