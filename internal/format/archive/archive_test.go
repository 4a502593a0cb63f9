package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/text/textfile"
)

// zipOf and tarOf pack pairs of a name and its content. Writing to memory cannot fail.
func zipOf(pairs ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		member, _ := archive.CreateHeader(&zip.FileHeader{Name: pair[0]})
		fmt.Fprint(member, pair[1])
	}
	archive.Close()
	return packed.String()
}

func tarOf(pairs ...string) string {
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	_ = archive.WriteHeader(&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "elsewhere"})
	for pair := range slices.Chunk(pairs, 2) {
		_ = archive.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))})
		fmt.Fprint(archive, pair[1])
	}
	archive.Close()
	return packed.String()
}

func gzipOf(content string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, content)
	w.Close()
	return packed.String()
}

// list gives "path=content" for each member, and then any error.
func list(packed string) (got []string) {
	Walk(strings.NewReader(packed), func(m Member) {
		var content []byte
		if m.Err == nil {
			content, m.Err = io.ReadAll(io.LimitReader(m.Text, 1<<16))
		}
		if got = append(got, m.Path+"="+string(content)); m.Err != nil {
			got = append(got, m.Err.Error())
		}
	})
	return got
}

func statingSize(size uint64) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "huge", UncompressedSize64: size})
	archive.Close()
	return packed.String()
}

func TestWalk(t *testing.T) {
	damaged := errDamaged.Error()
	cutTar, _, _ := strings.Cut(tarOf("a", "one", "b", "two-three"), "-three")
	tooDeep := "x"
	for range maxNesting + 1 {
		tooDeep = zipOf("z", tooDeep)
	}
	for name, c := range map[string]struct {
		packed string
		want   []string
	}{
		"no archive": {gzipOf("text"), []string{"=text"}},
		"nested": {
			gzipOf(tarOf("./a.log.gz", gzipOf("one"), "in.zip", zipOf(`d\b`, "two", "d/._b", "shadow", "t.tar", tarOf("c", "three")))),
			[]string{"a.log.gz=one", "in.zip/d/b=two", "in.zip/t.tar/c=three"},
		},
		"names that lead out": {zipOf("../../a", "one", "/etc/b", "two"), []string{"a=one", "etc/b=two"}},
		"cut-off tar":         {cutTar, []string{"a=one", "b=two", damaged, "=", damaged}},
		"cut-off zip":         {zipOf("a", "one")[:40], []string{"=", damaged}},
		"corrupt member":      {strings.Replace(zipOf("a", "one", "b", "two"), "one", "eno", 1), []string{"a=eno", damaged, "b=two"}},
		"too deep":            {tooDeep, []string{"=", "archives are nested more than 4 deep, which is the limit; split the file or leave it out"}},
		"too large":           {statingSize(maxUnpacked + 1), []string{"=", textfile.TooLarge("the unpacked archive", maxUnpacked).Error()}},
	} {
		if diff := cmp.Diff(c.want, list(c.packed)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestMembersAreCountedThroughNestedArchives(t *testing.T) {
	packed := zipOf("in.zip", zipOf("a", "", "b", ""))
	for room, wantRefusal := range map[int]bool{3: false, 2: true} {
		w := walker{visit: func(Member) {}, members: maxMembers - room}
		if err := w.walk(Member{}, strings.NewReader(packed), 0); (err != nil) != wantRefusal {
			t.Errorf("with room for %d members: %v", room, err)
		}
	}
}

func FuzzWalk(f *testing.F) {
	f.Add([]byte(tarOf("a", "one", "in.zip", zipOf("../b", "two"))))
	f.Add([]byte(zipOf("a.tgz", gzipOf(tarOf("b", "two")))))
	f.Fuzz(func(t *testing.T, packed []byte) {
		Walk(bytes.NewReader(packed), func(m Member) {
			if strings.HasPrefix(m.Path, "/") || slices.Contains(strings.Split(m.Path, "/"), "..") || (m.Text == nil) == (m.Err == nil) {
				t.Errorf("member %+v", m)
			}
		})
	})
}
