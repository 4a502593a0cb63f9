package markdown

import (
	"bytes"
	"net/url"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// LocalLink is a link to a file of the site, or an image from one.
type LocalLink struct {
	Line int
	// Written is the destination as its author wrote it, and File the path under the site's root that it leads to.
	Written, File string
}

// LocalLinks returns a document's links to files of the site.
func (c *Converter) LocalLinks(document Document) []LocalLink {
	parsed := c.parse(document)
	var links []LocalLink
	for _, node := range parsed.links {
		var written []byte
		var destination string
		switch node := node.(type) {
		case *ast.Link:
			written, destination = node.Destination, pageFor(string(node.Destination))
		case *ast.Image:
			written, destination = node.Destination, string(node.Destination)
		}
		start, ok := parsed.startOf(written)
		if !ok || !isLocal(destination) {
			continue
		}
		file, _ := splitDestination(document.Links.fromRoot(string(util.URLEscape([]byte(destination), true))))
		if unescaped, err := url.PathUnescape(file); err == nil {
			file = unescaped
		}
		links = append(links, LocalLink{1 + bytes.Count(parsed.source[:start], []byte("\n")), string(written), file})
	}
	return links
}
