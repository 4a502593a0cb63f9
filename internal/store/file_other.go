//go:build !unix

package store

import (
	"io/fs"
	"os"
)

// copyOwner leaves a new file with the rights that it inherits from its folder.
func copyOwner(*os.File, fs.FileInfo) {}
