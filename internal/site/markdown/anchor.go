package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
)

// anchorMark ends a heading that chooses its own anchor, as in "## Rota {#team}". Escape keeps users' text from
// matching. goldmark's own option is not used, because it would also accept attributes such as {style="…"}.
var anchorMark = regexp.MustCompile(`\s*\{#([a-z0-9-]+)\}$`)

// takeAnchor moves the anchor mark, if a heading has one, from the heading's text to its id.
func (t *tree) takeAnchor(heading *ast.Heading) {
	last, ok := heading.LastChild().(*ast.Text)
	if !ok {
		return
	}
	if match := anchorMark.FindSubmatch(last.Segment.Value(t.source)); match != nil {
		heading.SetAttributeString("id", match[1])
		last.Segment.Stop -= len(match[0])
	}
}
