package publish

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	manifestName   = ownPrefix + "files"
	manifestHeader = "# The files that flakeboard wrote here, with their CRC-32. It changes no others."
)

// entry is a file that a render wrote. The checksum shows whether someone has replaced the file since.
type entry struct {
	path string
	sum  uint32
}

// manifest holds the files that renders wrote. During a commit, a path has both its old entry and its new entry.
type manifest map[entry]bool

// readManifest skips lines that name nothing inside the site: anyone may have edited the file.
func readManifest(root *os.Root) (manifest, error) {
	var text strings.Builder
	if err := copyRegular(&text, root, manifestName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	m := manifest{}
	for line := range strings.Lines(text.String()) {
		hex, path, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if sum, err := strconv.ParseUint(hex, 16, 32); err == nil && isSitePath(path) {
			m[entry{path, uint32(sum)}] = true
		}
	}
	return m, nil
}

func (m manifest) sorted() []entry {
	return slices.SortedFunc(maps.Keys(m), func(a, b entry) int {
		return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(a.sum, b.sum))
	})
}

// write replaces the manifest atomically. Unlike a page, a manifest cannot be rebuilt after a power cut.
func (m manifest) write(root *os.Root) error {
	const staged = stageDir + "/manifest.tmp"
	data := []byte(manifestHeader + "\n")
	for _, e := range m.sorted() {
		data = fmt.Appendf(data, "%08x %s\n", e.sum, e.path)
	}
	f, err := root.Create(staged)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return root.Rename(staged, manifestName)
}

// isOnDisk reports whether the file is there, as we wrote it.
func (e entry) isOnDisk(root *os.Root) bool {
	sum := crc32.NewIEEE()
	return copyRegular(sum, root, e.path) == nil && sum.Sum32() == e.sum
}

// copyRegular reads a plain file, and neither a link nor a pipe.
func copyRegular(to io.Writer, root *os.Root, path string) error {
	if info, err := root.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; move it away", path)
	}
	f, err := root.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(to, f)
	return err
}
