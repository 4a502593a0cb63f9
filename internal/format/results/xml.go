package results

import (
	"bytes"
	"fmt"

	"flakeboard/internal/text/textfile"
)

// xmlScanner walks the elements of a stream. The standard decoder is many times
// slower, and drops a whole report for one colour code; other libraries hold the file in memory.
type xmlScanner struct {
	file *fileParser
	// name and attributes are those of the element that next has just started or ended.
	name       []byte
	attributes []xmlAttribute
	// text, unless it is nil, collects the text that next passes.
	text *excerpt
	// lastComment is the start of the last comment.
	lastComment string
	// onComment, unless it is nil, gets the start of each.
	onComment func(text []byte)

	// path holds the names of the open elements end to end, and starts says where each begins.
	path       []byte
	starts     []int
	selfClosed bool
	scratch    []byte
}

type xmlAttribute struct{ name, value []byte }

type xmlToken uint8

const (
	xmlDone xmlToken = iota
	xmlStart
	xmlEnd
)

// firstElement returns the name of the first element in head, if head is XML, and what follows its start tag.
func firstElement(head []byte) (name string, rest []byte) {
	for {
		var found bool
		switch head = bytes.TrimSpace(head); {
		case bytes.HasPrefix(head, []byte("<!--")):
			_, head, _ = bytes.Cut(head, []byte("-->"))
		case hasAnyPrefix(head, "<?", "<!"):
			_, head, _ = bytes.Cut(head, []byte(">"))
		case bytes.HasPrefix(head, []byte("]>")):
			head = head[len("]>"):]
		default:
			if head, found = bytes.CutPrefix(head, []byte("<")); !found {
				return "", nil
			}
			_, rest, _ = bytes.Cut(head, []byte(">"))
			return string(localName(head[:nameLength(head)])), rest
		}
	}
}

// depth is the number of open elements. It includes one that has just started, but not one that has just ended.
func (s *xmlScanner) depth() int { return len(s.starts) }

// next moves to the next start or end of an element. At the end of the stream it notes any that are left open.
func (s *xmlScanner) next() xmlToken {
	if s.selfClosed {
		s.selfClosed = false
		s.pop()
		return xmlEnd
	}
	in := s.file.in
	for s.skipText() {
		if len(in.window) < len("<![CDATA[") {
			in.more()
		}
		token, ok := s.markup()
		if !ok {
			s.file.damaged("the XML is cut off")
			return xmlDone
		} else if token != xmlDone {
			return token
		}
	}
	if s.depth() > 0 {
		s.file.damaged(fmt.Sprintf("the XML ends inside <%s>", cleanName(s.innermost())))
	}
	return xmlDone
}

// markup consumes what starts with "<". It gives xmlDone for all that is no tag, and false if the stream ends first.
func (s *xmlScanner) markup() (xmlToken, bool) {
	in := s.file.in
	switch window := in.window; {
	case len(window) < 2:
		return xmlDone, false
	case isNameStart(window[1]):
		return xmlStart, s.startTag()
	case window[1] == '/':
		return xmlEnd, s.endTag()
	case bytes.HasPrefix(window, []byte("<![CDATA[")):
		in.take(len("<![CDATA["))
		return xmlDone, s.skipPast("]]>", s.text)
	case bytes.HasPrefix(window, []byte("<!--")):
		s.lastComment = string(window[:min(len(window), 80)])
		if s.onComment != nil {
			if len(in.window) < 512 {
				in.more()
			}
			text, _, _ := bytes.Cut(in.window[len("<!--"):min(len(in.window), 512)], []byte("-->"))
			s.onComment(bytes.TrimSpace(text))
		}
		return xmlDone, s.skipPast("-->", nil)
	case window[1] == '?' || window[1] == '!':
		return xmlDone, s.skipPast(">", nil)
	}
	s.addText(in.take(1)) // Some writers forget to escape "a < b".
	return xmlDone, true
}

func (s *xmlScanner) startTag() bool {
	in := s.file.in
	size := s.parseStartTag(in.window)
	for ; size == 0; size = s.parseStartTag(in.window) {
		if !in.more() {
			return false
		}
	}
	if s.depth() == maxNesting {
		in.refuse(textfile.Exceeds("line %d: the XML is nested more than %d deep", in.lineNumber(), maxNesting))
		return false
	}
	s.selfClosed = in.take(size)[size-2] == '/'
	s.starts = append(s.starts, len(s.path))
	s.path = append(s.path, s.name...)
	return true
}

// parseStartTag returns the size of the tag that starts text, or zero if text ends first.
func (s *xmlScanner) parseStartTag(text []byte) int {
	i := 1 + nameLength(text[1:])
	s.name = localName(text[1:i])
	s.attributes = s.attributes[:0]
	var name []byte
	for i < len(text) {
		switch b := text[i]; {
		case b == '>':
			return i + 1
		case b == '"' || b == '\'':
			size := bytes.IndexByte(text[i+1:], b)
			if size < 0 {
				return 0
			}
			// Filling the attribute in place is much quicker than copying it into the list.
			s.attributes = append(s.attributes, xmlAttribute{})
			attribute := &s.attributes[len(s.attributes)-1]
			attribute.name, attribute.value = name, text[i+1:i+1+size]
			i += size + 2
		case isNameStart(b):
			name = text[i : i+nameLength(text[i:])]
			i += len(name)
		default:
			i++
		}
	}
	return 0
}

func (s *xmlScanner) endTag() bool {
	in := s.file.in
	end := bytes.IndexByte(in.window, '>')
	for ; end < 0; end = bytes.IndexByte(in.window, '>') {
		if !in.more() {
			return false
		}
	}
	name := in.window[len("</"):end]
	name = localName(name[:nameLength(name)])
	if !bytes.Equal(name, s.innermost()) || s.depth() == 0 {
		s.file.damaged(fmt.Sprintf("</%s> does not match the element that is open", cleanName(name)))
		return false
	}
	in.take(end + 1)
	s.pop()
	return true
}

func (s *xmlScanner) innermost() []byte {
	if s.depth() == 0 {
		return nil
	}
	return s.path[s.starts[s.depth()-1]:]
}

func (s *xmlScanner) pop() {
	s.name = s.innermost()
	s.path, s.starts = s.path[:len(s.path)-len(s.name)], s.starts[:s.depth()-1]
}

// raw returns an attribute's value as it is written, or nil.
func (s *xmlScanner) raw(name string) []byte {
	for i := range s.attributes {
		if string(s.attributes[i].name) == name {
			return s.attributes[i].value
		}
	}
	return nil
}

// value returns an attribute's text, or nothing.
func (s *xmlScanner) value(name string) string { return string(appendUnescaped(nil, s.raw(name))) }

// number returns an attribute that is one, or zero.
func (s *xmlScanner) number(name string) int {
	number, _, _ := cutNumber(s.raw(name))
	return number
}

// attributesStart reports whether the first attributes have these names, in this order. That can tell a writer.
func (s *xmlScanner) attributesStart(names ...string) bool {
	for i, name := range names {
		if i >= len(s.attributes) || string(s.attributes[i].name) != name {
			return false
		}
	}
	return true
}

func isNameStart(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80 }

func nameLength(text []byte) int {
	for i, b := range text {
		if b <= '>' && (b <= ' ' || b == '>' || b == '/' || b == '=') {
			return i
		}
	}
	return len(text)
}

// localName drops a namespace prefix.
func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }
