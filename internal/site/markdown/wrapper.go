package markdown

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// wrapper is a node that writes HTML of ours around its children.
type wrapper struct {
	ast.BaseBlock
	before, after string
}

var kindWrapper = ast.NewNodeKind("Wrapper")

func (w *wrapper) Kind() ast.NodeKind { return kindWrapper }

func (w *wrapper) Dump(source []byte, level int) { ast.DumpHelper(w, source, level, nil, nil) }

type wrapperRenderer struct{}

func (wrapperRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(kindWrapper, renderWrapper)
	registry.Register(ast.KindFencedCodeBlock, renderCode)
	registry.Register(ast.KindCodeBlock, renderCode)
}

func renderWrapper(out util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	w := node.(*wrapper)
	part := w.after
	if entering {
		part = w.before
	}
	_, err := out.WriteString(part)
	return ast.WalkContinue, err
}

// renderCode differs from goldmark's own in that a keyboard can scroll the block.
func renderCode(out util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var language []byte
	if fence, ok := node.(*ast.FencedCodeBlock); ok {
		language = fence.Language(source)
	}
	_, err := fmt.Fprintf(out, "<pre tabindex=\"0\" data-language=\"%s\"><code>%s</code></pre>\n",
		util.EscapeHTML(language), util.EscapeHTML(node.Lines().Value(source)))
	return ast.WalkContinue, err
}

// textAsHTML resolves the escapes and entities in a piece of Markdown text.
func textAsHTML(source []byte) string {
	var out strings.Builder
	buffered := bufio.NewWriterSize(&out, len(source))
	html.DefaultWriter.Write(buffered, source)
	_ = buffered.Flush() // A strings.Builder never fails.
	return out.String()
}

func isTable(node ast.Node) bool { return node.Kind() == extensionast.KindTable }

// wrapTables lets a wide table scroll by itself, as the tables of blocks do.
func wrapTables(tables []ast.Node) {
	for _, table := range tables {
		box := &wrapper{before: `<div class="table" tabindex="0">`, after: "</div>\n"}
		table.Parent().ReplaceChild(table.Parent(), table, box)
		box.AppendChild(box, table)
	}
}

// wrapSections puts each heading of this level and the next, with what follows
// it, into a section that a style sheet can lay out.
func wrapSections(parent ast.Node, level int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if headingLevel(node) != level {
			continue
		}
		id, _ := node.AttributeString("id")
		section := &wrapper{before: fmt.Sprintf("<section data-section=\"%s\">\n", id), after: "</section>\n"}
		parent.InsertBefore(parent, node, section)
		section.AppendChild(section, node)
		for next := section.NextSibling(); next != nil && !endsSection(next, level); next = section.NextSibling() {
			section.AppendChild(section, next)
		}
		if level == 2 {
			wrapSections(section, 3)
		}
		node = section
	}
}

func endsSection(node ast.Node, level int) bool {
	return headingLevel(node) > 0 && headingLevel(node) <= level
}

// headingLevel returns zero if the node is not a heading.
func headingLevel(node ast.Node) int {
	if heading, ok := node.(*ast.Heading); ok {
		return heading.Level
	}
	return 0
}
