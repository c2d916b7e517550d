package turn

import "strings"

// stopper cuts text before the first stop string to be completed, however the text is split.
type stopper struct {
	stops []string
	// held may be the start of a stop string.
	held string
	// hit is the stop string that was met.
	hit string
}

// write returns the text that is now certain to come before any stop string.
func (s *stopper) write(piece string) string {
	if s.hit != "" {
		return ""
	}
	text := s.held + piece
	s.held = ""
	if start, end := s.firstCompleted(text); start >= 0 {
		s.hit = text[start:end]
		return text[:start]
	}
	certain := len(text)
	for _, stop := range s.stops {
		for start := max(0, len(text)-len(stop)+1); start < certain; start++ {
			if strings.HasPrefix(stop, text[start:]) {
				certain = start
			}
		}
	}
	s.held = text[certain:]
	return text[:certain]
}

// firstCompleted finds the stop string that ends first, or gives a start of -1. One that starts earlier but ends later
// must not win, because in a stream its end might not have arrived yet.
func (s *stopper) firstCompleted(text string) (start, end int) {
	start, end = -1, len(text)+1
	for _, stop := range s.stops {
		at := strings.Index(text, stop)
		if stop == "" || at < 0 {
			continue
		}
		if at+len(stop) < end || at+len(stop) == end && at < start {
			start, end = at, at+len(stop)
		}
	}
	return start, end
}

// flush returns what was held, at the end of the text.
func (s *stopper) flush() string {
	held := s.held
	s.held = ""
	return held
}
