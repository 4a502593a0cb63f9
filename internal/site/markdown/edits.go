package markdown

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// edit replaces a span of the source. The published Markdown is the source
// with edits, so that it stays as its author wrote it.
type edit struct {
	start, end int
	text       string
}

func (t *tree) edited() Text {
	slices.SortStableFunc(t.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	size := len(t.source)
	for _, e := range t.edits {
		size += len(e.text)
	}
	var out strings.Builder
	out.Grow(size)
	done := 0
	for _, e := range t.edits {
		// Links that share a reference each ask for the same edit.
		if e.start >= done {
			out.Write(t.source[done:e.start])
			out.WriteString(e.text)
			done = e.end
		}
	}
	out.Write(t.source[done:])
	return Text(squeezeBlankLines(out.String()))
}

// squeezeBlankLines drops the runs of empty lines that a template's conditions leave, except within fences.
func squeezeBlankLines(source string) string {
	var out strings.Builder
	out.Grow(len(source))
	fence := ""
	afterBlank := true
	for line := range strings.Lines(source) {
		trimmed := strings.TrimSpace(line)
		if trimmed != "" || !afterBlank || fence != "" {
			out.WriteString(line)
		}
		afterBlank = trimmed == ""
		marker := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
		switch {
		case fence == "" && len(marker) >= 3:
			fence = marker
		case marker == trimmed && strings.HasPrefix(marker, fence):
			fence = ""
		}
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}

// reference matches mentions and issue references. A tracker acts on them even after a backslash, so Quiet inserts an
// invisible word joiner.
var reference = regexp.MustCompile(`@[A-Za-z0-9]|#[0-9]|(?i:\bgh-)[0-9]`)

const wordJoiner = "\u2060"

// mayRefer is a quick check that avoids the regular expression for most text.
func mayRefer(prose string) bool {
	return strings.Contains(prose, "@") || strings.Contains(prose, "#") ||
		strings.Contains(prose, "h-") || strings.Contains(prose, "H-")
}

// Quiet returns prose that, pasted into an issue, notifies nobody and links no other issue.
func Quiet(prose Text) Text {
	if !mayRefer(string(prose)) {
		return prose
	}
	return Text(reference.ReplaceAllStringFunc(string(prose), func(found string) string {
		return found[:len(found)-1] + wordJoiner + found[len(found)-1:]
	}))
}

func (t *tree) disableMentions() {
	for _, segment := range t.prose {
		prose := segment.Value(t.source)
		if !mayRefer(string(prose)) {
			continue
		}
		for _, found := range reference.FindAllIndex(prose, -1) {
			if start := segment.Start + found[0]; !isEntity(t.source, start) {
				last := segment.Start + found[1] - 1
				t.edits = append(t.edits, edit{last, last, wordJoiner})
			}
		}
	}
}

// isEntity reports whether source[i] is the # of a numeric entity.
func isEntity(source []byte, i int) bool { return source[i] == '#' && i > 0 && source[i-1] == '&' }

// rewriteLinks gives each link one destination in the HTML and another in the Markdown.
func (t *tree) rewriteLinks(forHTML, forMarkdown func(string) string) {
	for _, node := range t.links {
		switch node := node.(type) {
		case *ast.Link:
			destination := pageFor(string(node.Destination))
			t.replaceSlice(node.Destination, forMarkdown(destination))
			node.Destination = []byte(forHTML(destination))
		case *ast.Image:
			source := string(node.Destination)
			t.replaceSlice(node.Destination, forMarkdown(source))
			node.Destination = []byte(forHTML(source))
			if !isLocal(source) {
				linkInstead(node)
			}
		}
	}
}

// pageFor turns a link between written files into one between their pages.
// A link from the root is left alone, so that it can name the published Markdown.
func pageFor(destination string) string {
	file, rest := splitDestination(destination)
	if stem, ok := strings.CutSuffix(file, ".md"); ok && isLocal(file) && !strings.HasPrefix(file, "/") {
		return stem + ".html" + rest
	}
	return destination
}

// linkInstead turns an image on another host into a link, because a page requests nothing from elsewhere.
func linkInstead(image *ast.Image) {
	link := ast.NewLink()
	link.Destination = image.Destination
	for image.HasChildren() {
		link.AppendChild(link, image.FirstChild())
	}
	image.Parent().ReplaceChild(image.Parent(), image, link)
}

func (t *tree) replaceSlice(part []byte, with string) {
	if start, ok := t.startOf(part); ok {
		t.edits = append(t.edits, edit{start, start + len(part), with})
	}
}

// startOf returns the offset of part, which must be a subslice of the source. goldmark keeps no position for a link's
// destination.
func (t *tree) startOf(part []byte) (start int, ok bool) {
	start = cap(t.source) - cap(part)
	return start, len(part) > 0 && start >= 0 && start < len(t.source) && &t.source[start] == &part[0]
}

var notQuoteMark = regexp.MustCompile(`[^>]`)

// replaceBlock puts an expansion in the place of a fenced block, in the tree and in the source.
func (t *tree) replaceBlock(fence *ast.FencedCodeBlock, with Expansion) {
	info := fence.Info.Segment
	lineStart := bytes.LastIndexByte(t.source[:info.Start], '\n') + 1
	start := lineStart + bytes.IndexAny(t.source[lineStart:], "`~")
	end := t.lineEnd(info.Stop)
	if lines := fence.Lines(); lines.Len() > 0 {
		end = lines.At(lines.Len() - 1).Stop
	}
	if closing := t.lineEnd(end); len(bytes.Trim(t.source[end:closing], "> \t\n`~")) == 0 {
		end = closing
	}
	// Within a quotation or a list, every line repeats the indentation.
	indent := "\n" + notQuoteMark.ReplaceAllString(string(t.source[lineStart:start]), " ")
	indented := strings.ReplaceAll("\n"+string(with.Markdown)+"\n", "\n", indent)
	t.edits = append(t.edits, edit{start, end, indented + "\n"})
	fence.Parent().ReplaceChild(fence.Parent(), fence, &wrapper{before: with.HTML})
}

// lineEnd returns the start of the line after the one that holds source[i].
func (t *tree) lineEnd(i int) int {
	if n := bytes.IndexByte(t.source[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(t.source)
}
