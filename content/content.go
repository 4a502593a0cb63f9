// Package content holds the written pages that every site has, unless it brings its own of the same names.
package content

import (
	"embed"
	"io/fs"
)

//go:embed reading-the-numbers.md
var files embed.FS

// Standard returns those pages.
func Standard() fs.FS { return files }
