// Package themes holds the default theme. docs/themes.md describes its files.
package themes

import (
	"embed"
	"io/fs"
)

//go:embed default
var files embed.FS

// Default returns the files of the default theme.
func Default() fs.FS {
	theme, _ := fs.Sub(files, "default") // Sub fails only on a malformed name.
	return theme
}
