//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner does what the user may: anyone can give a file to a group of theirs, and only root to another user.
func copyOwner(to *os.File, from fs.FileInfo) {
	owner := from.Sys().(*syscall.Stat_t)
	_ = to.Chown(-1, int(owner.Gid))
	_ = to.Chown(int(owner.Uid), -1)
}
