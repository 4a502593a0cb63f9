package markdown

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Links rewrites the destinations on one page. A destination is an address on
// the web, a path from the page's folder or, with a leading slash, a path from
// the site's root.
type Links struct {
	// Page is the path of the page under the site's root.
	Page string
	// BaseURL is empty, or the site's address with a closing slash.
	BaseURL string
}

// Relative returns a destination that works from file:// and under any prefix.
func (l Links) Relative(destination string) string {
	if !isLocal(destination) {
		return destination
	}
	target := l.fromRoot(destination)
	folder, _ := path.Split(encodeDestination(l.Page))
	up := ""
	for !strings.HasPrefix(target, folder) {
		folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		up += "../"
	}
	return up + target[len(folder):]
}

// Portable returns a destination that works when pasted elsewhere, if the site's address is known.
func (l Links) Portable(destination string) string {
	switch {
	case l.BaseURL != "" && strings.HasPrefix(destination, "#"):
		return l.BaseURL + encodeDestination(l.Page) + destination
	case l.BaseURL != "" && isLocal(destination):
		return l.BaseURL + l.fromRoot(destination)
	}
	return l.Relative(destination)
}

// rooted returns a destination that means the same on any page of the site.
func (l Links) rooted(destination string) string {
	if !isLocal(destination) {
		return destination
	}
	return "/" + l.fromRoot(destination)
}

func (l Links) fromRoot(destination string) string {
	file, rest := splitDestination(destination)
	if strings.HasSuffix(file, "/") {
		file += "index.html"
	}
	if !strings.HasPrefix(file, "/") {
		file = path.Join("/", encodeDestination(path.Dir(l.Page)), file)
	}
	return path.Clean(file)[1:] + rest
}

// splitDestination separates a file's path from its query and fragment.
func splitDestination(destination string) (file, rest string) {
	file, _, _ = strings.Cut(destination, "#")
	file, _, _ = strings.Cut(file, "?")
	return file, destination[len(file):]
}

// isLocal reports whether the destination names a file of the site.
func isLocal(destination string) bool {
	file, _ := splitDestination(destination)
	first, _, _ := strings.Cut(file, "/")
	return file != "" && !strings.HasPrefix(file, "//") && !strings.Contains(first, ":")
}

// IsSafe reports whether following a link to the destination can do no more than open a page or a mail.
func IsSafe(destination string) bool {
	if destination == "" || isLocal(destination) || strings.HasPrefix(destination, "#") {
		return destination != ""
	}
	parsed, err := url.Parse(destination)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" || parsed.Scheme == "mailto")
}

// encodeDestination escapes the characters that would end a destination or a table cell early.
func encodeDestination(destination string) string {
	var out strings.Builder
	copied := 0
	for i := range len(destination) {
		switch c := destination[i]; {
		case c <= ' ', c >= 0x7f, c == '(', c == ')', c == '<', c == '>', c == '\\', c == '|', c == '`', c == '"':
			fmt.Fprintf(&out, "%s%%%02X", destination[copied:i], c)
			copied = i + 1
		}
	}
	return out.String() + destination[copied:]
}
