package turn

import "slices"

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// IsEffort reports whether a word is one of the levels of Request.Effort.
func IsEffort(word string) bool { return slices.Contains(efforts, word) }

// NearestEffort returns the available level closest to wanted, and the lower of two that are
// as close. It is empty when either is unknown, which leaves the choice to the CLI.
func NearestEffort(wanted string, available []string) string {
	rank := slices.Index(efforts, wanted)
	if rank < 0 {
		return ""
	}
	for distance := range efforts {
		for _, i := range []int{rank - distance, rank + distance} {
			if i >= 0 && i < len(efforts) && slices.Contains(available, efforts[i]) {
				return efforts[i]
			}
		}
	}
	return ""
}
