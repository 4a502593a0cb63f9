package results

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// longestEntity is the size of the longest reference that appendUnescaped knows, with room for leading zeros.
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

// skipPast moves past the next mark, and reports whether there is one. What comes before it goes to text, if that is not nil.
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

// appendUnescaped replaces XML's references. Any other "&" stays, so a document cannot define references that multiply.
func appendUnescaped(out, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(out, text...)
		}
		out, text = append(out, text[:start]...), text[start+1:]
		name, _, closed := cut(text[:min(len(text), longestEntity-1)], ";")
		if r, known := entity(name); closed && known {
			out, text = utf8.AppendRune(out, r), text[len(name)+1:]
		} else {
			out = append(out, '&')
		}
	}
}

func entity(name []byte) (rune, bool) {
	switch string(name) {
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "amp":
		return '&', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	digits, numeric := cutPrefix(name, "#")
	base := 10
	if hex, ok := cutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	number, err := strconv.ParseInt(string(digits), base, 32)
	return rune(number), numeric && err == nil
}
