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

// entry is a file as we wrote it. The checksum tells it from another's file that took its place.
type entry struct {
	path string
	sum  uint32
}

// manifest holds our files. During a commit a path is there twice, as it was and as it will be.
type manifest map[entry]bool

// readManifest skips lines that name nothing inside the site: anyone may have edited the file.
func readManifest(root *os.Root) (manifest, error) {
	f, _, err := openRegular(root, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	m := manifest{}
	for line := range strings.Lines(string(data)) {
		hex, path, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if sum, err := strconv.ParseUint(hex, 16, 32); err == nil && isSitePath(path) {
			m[entry{path, uint32(sum)}] = true
		}
	}
	return m, err
}

func (m manifest) sorted() []entry {
	return slices.SortedFunc(maps.Keys(m), func(a, b entry) int {
		return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(a.sum, b.sum))
	})
}

// write replaces the manifest in one step. Unlike a page, it could not be made again after a power cut.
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
	f, _, err := openRegular(root, e.path)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, f)
	return err == nil && sum.Sum32() == e.sum
}
