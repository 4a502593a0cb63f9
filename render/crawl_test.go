package render

import (
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

// document parses a page. Markdown goes the way that it would in a tracker, with raw HTML let through.
func (p published) document(file string) *html.Node {
	p.t.Helper()
	source := p.files[file]
	if path.Ext(file) == ".md" {
		var out strings.Builder
		tracker := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
		must(p.t, tracker.Convert([]byte(source), &out))
		source = out.String()
	}
	root, err := html.Parse(strings.NewReader(source))
	must(p.t, err)
	return root
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// crawl fails the test for any broken link or anchor, repeated id, request to another host, or malformed XML.
func (p published) crawl() {
	p.t.Helper()
	documents, anchors := map[string]*html.Node{}, map[string]bool{}
	for file := range p.files {
		switch path.Ext(file) {
		case ".svg", ".xml":
			p.checkXML(file)
		case ".html", ".md":
			documents[file] = p.document(file)
			for node := range documents[file].Descendants() {
				if id := attribute(node, "id"); id != "" {
					if anchors[file+"#"+id] {
						p.t.Errorf("%s repeats the id %s", file, id)
					}
					anchors[file+"#"+id] = true
				}
			}
		}
	}
	for file, root := range documents {
		for node := range root.Descendants() {
			for _, key := range []string{"href", "src", "action"} {
				if destination := attribute(node, key); destination != "" && destination != "data:," {
					p.checkLink(file, node, destination, anchors)
				}
			}
		}
	}
}

func (p published) checkXML(file string) {
	p.t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(p.files[file]))
	var err error
	for err == nil {
		_, err = decoder.Token()
	}
	if !errors.Is(err, io.EOF) {
		p.t.Errorf("%s: %v", file, err)
	}
}

func (p published) checkLink(file string, node *html.Node, destination string, anchors map[string]bool) {
	p.t.Helper()
	// Markdown is pasted elsewhere, and so may name the site's own files in full.
	isMarkdown, mayLeave := path.Ext(file) == ".md", node.Data == "a" || attribute(node, "rel") == "canonical"
	base, _ := url.Parse(baseURL + file)
	target, err := base.Parse(destination)
	if err != nil {
		p.t.Errorf("%s: %v", file, err)
		return
	}
	if !strings.HasPrefix(target.String(), baseURL) || target.String() == destination && !isMarkdown {
		if !mayLeave || !strings.HasPrefix(destination, "https://") && !strings.HasPrefix(destination, "http://") {
			p.t.Errorf("%s: <%s> leaves the site for %s", file, node.Data, destination)
		}
		return
	}
	targetFile := strings.TrimPrefix(target.Path, "/flakes/")
	if _, ok := p.files[targetFile]; !ok {
		p.t.Errorf("%s: broken link %s", file, destination)
	}
	// Headings get their ids only on the page.
	if targetFile == file && isMarkdown {
		targetFile = strings.TrimSuffix(file, ".md") + ".html"
	}
	if target.Fragment != "" && !anchors[targetFile+"#"+target.Fragment] {
		p.t.Errorf("%s: broken anchor %s", file, destination)
	}
}
