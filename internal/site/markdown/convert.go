package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Converter turns documents into pages. It is safe for concurrent use.
type Converter struct{ goldmark goldmark.Markdown }

// NewConverter returns a converter for CommonMark with tables. Raw HTML is left out.
func NewConverter() *Converter {
	return &Converter{goldmark.New(
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough,
		),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(wrapperRenderer{}, 1))),
	)}
}

// Document is Markdown that may hold chart and table blocks.
type Document struct {
	// File is named in errors.
	File   string
	Source Text
	Links  Links
	// Expand answers each block.
	Expand func(Block) (Expansion, error)
}

// Block is a fenced block that asks for data.
type Block struct {
	// Kind is "chart" or "table".
	Kind string
	Settings
}

// Expansion is what takes the place of a block, in both forms of a page.
type Expansion struct {
	HTML     string
	Markdown Text
}

// Page is a converted document.
type Page struct {
	// Title is the first heading of the first level, and Lead the first paragraph, as plain text.
	Title, Lead string
	HTML        string
	// Markdown has its blocks expanded and its links made portable, and mentions nobody.
	Markdown Text
}

// Convert makes both forms of a page.
func (c *Converter) Convert(document Document) (Page, error) {
	parsed := c.parse(document)
	page := Page{Title: parsed.firstText(isTitle), Lead: parsed.firstText(isLead)}
	parsed.disableMentions()
	parsed.rewriteLinks(document.Links.Relative, document.Links.Portable)
	size := 2 * len(parsed.source)
	for _, fence := range parsed.blocks {
		expansion, err := document.Expand(parsed.block(fence))
		if err != nil {
			return Page{}, err
		}
		parsed.replaceBlock(fence, expansion)
		size += len(expansion.HTML)
	}
	wrapTables(parsed.tables)
	wrapSections(parsed.root, 2)

	var out strings.Builder
	out.Grow(size)
	if err := c.goldmark.Renderer().Render(&out, parsed.source, parsed.root); err != nil {
		return Page{}, err
	}
	page.HTML, page.Markdown = out.String(), parsed.edited()
	return page, nil
}

// Detach returns a document's title, and its source in a form that another page can include:
// its links start at the site's root, and its blocks remember their file.
func (c *Converter) Detach(document Document) (source Text, title string) {
	parsed := c.parse(document)
	parsed.rewriteLinks(document.Links.rooted, document.Links.rooted)
	for _, fence := range parsed.blocks {
		end := fence.Info.Segment.Stop
		parsed.edits = append(parsed.edits, edit{end, end, parsed.block(fence).opening.mark()})
	}
	return parsed.edited(), parsed.firstText(isTitle)
}

// tree is a parsed document, with the changes that its published Markdown needs.
type tree struct {
	file   string
	source []byte
	root   ast.Node
	blocks []*ast.FencedCodeBlock
	// links holds images too, and prose the text that is neither code nor a link's label.
	links, tables []ast.Node
	prose         []text.Segment
	edits         []edit
}

func (c *Converter) parse(document Document) *tree {
	t := &tree{file: document.File, source: []byte(document.Source)}
	t.root = c.goldmark.Parser().Parse(text.NewReader(t.source))
	t.gather(t.root, true)
	return t
}

func (t *tree) gather(parent ast.Node, inProse bool) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if language := string(node.Language(t.source)); language == "chart" || language == "table" {
				t.blocks = append(t.blocks, node)
			}
		case *ast.Link, *ast.Image:
			t.links = append(t.links, node)
			t.gather(node, false)
		case *ast.Text:
			if inProse {
				t.prose = append(t.prose, node.Segment)
			}
		case *ast.Heading:
			t.takeAnchor(node)
			t.gather(node, inProse)
		case *ast.CodeSpan:
		default:
			if isTable(node) {
				t.tables = append(t.tables, node)
			}
			t.gather(node, inProse)
		}
	}
}

func (t *tree) block(fence *ast.FencedCodeBlock) Block {
	info := fence.Info.Segment
	kind, mark, _ := strings.Cut(string(info.Value(t.source)), " ")
	opening, marked := parseOrigin(mark)
	if !marked {
		opening = origin{t.file, 1 + bytes.Count(t.source[:info.Start], []byte("\n"))}
	}
	return Block{Kind: kind, Settings: Settings{opening, string(fence.Lines().Value(t.source))}}
}

func isTitle(node ast.Node) bool { return headingLevel(node) == 1 }

func isLead(node ast.Node) bool { return node.Kind() == ast.KindParagraph }

func (t *tree) firstText(wanted func(ast.Node) bool) string {
	for node := t.root.FirstChild(); node != nil; node = node.NextSibling() {
		if wanted(node) {
			return oneLine(t.textOf(node))
		}
	}
	return ""
}

func (t *tree) textOf(node ast.Node) string {
	if leaf, ok := node.(*ast.Text); ok {
		return t.leafText(leaf)
	}
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		out.WriteString(t.textOf(child))
	}
	return out.String()
}

func (t *tree) leafText(leaf *ast.Text) string {
	value := leaf.Segment.Value(t.source)
	if leaf.IsRaw() {
		return string(value)
	}
	shown := html.UnescapeString(textAsHTML(value))
	if leaf.SoftLineBreak() || leaf.HardLineBreak() {
		shown += " "
	}
	return shown
}
