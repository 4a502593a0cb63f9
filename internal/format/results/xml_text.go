package results

import (
	"bytes"
	"html"
)

// longestEntity is the size of XML's longest reference, with room for leading zeros.
const longestEntity = len("&#x0010FFFF;")

// skipText moves to the next "<", and reports whether there is one.
func (s *xmlScanner) skipText() bool {
	in := s.file.in
	for {
		if end := bytes.IndexByte(in.window, '<'); end >= 0 {
			s.addText(in.take(end))
			return true
		}
		s.addText(in.take(safeCut(in.window)))
		if !in.more() {
			return false
		}
	}
}

// skipPast moves past the next mark, and reports whether there is one. What comes before it goes to text,
// if that is not nil.
func (s *xmlScanner) skipPast(mark string, text *excerpt) bool {
	in := s.file.in
	for {
		end := bytes.Index(in.window, []byte(mark))
		found := end >= 0
		if !found {
			end = safeCut(in.window)
		}
		if passed := in.take(end); text != nil {
			text.add(passed)
		}
		if found {
			in.take(len(mark))
			return true
		}
		if !in.more() {
			return false
		}
	}
}

// safeCut says how much of an unfinished text can be handled now, without splitting a reference or a closing mark.
func safeCut(text []byte) int {
	if end := bytes.LastIndexByte(text, '\n'); end > len(text)/2 {
		return end + 1
	}
	end := max(0, len(text)-longestEntity)
	from := max(0, end-longestEntity)
	if reference := bytes.LastIndexByte(text[from:end], '&'); reference >= 0 {
		return from + reference
	}
	return end
}

func (s *xmlScanner) addText(escaped []byte) {
	if s.text != nil {
		s.scratch = appendUnescaped(s.scratch[:0], escaped)
		s.text.add(s.scratch)
	}
}

// appendUnescaped replaces references. It knows no document's own, so none can be defined to multiply.
func appendUnescaped(out, text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return append(out, text...)
	}
	return append(out, html.UnescapeString(string(text))...)
}
