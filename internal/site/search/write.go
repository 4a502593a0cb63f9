package search

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"
)

// The index is written as scripts, because a page at file:// can load a script but cannot fetch a file.
// The root script lists the shards.
const (
	folder   = "data/search/"
	rootPath = folder + "index.js"
	// listPath has every entry, for a theme with its own search.js.
	listPath = "data/search.js"

	// A shard holds up to shardBytes. Shards grow past that size if the words, or the entries, would otherwise need
	// more than maxShards files.
	shardBytes = 12 << 10
	maxShards  = 350
)

type root struct {
	HasOutput bool    `json:"hasOutput"`
	Groups    []group `json:"groups"`
	Sizes     string  `json:"sizes"`
	Words     []shard `json:"words"`
	Entries   []shard `json:"entries"`
	Builders  []shard `json:"builders"`
	Builds    []shard `json:"builds"`
}

type shard struct {
	// First is the word, key or id of its first record.
	First any    `json:"first"`
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// Site takes the files of an index.
type Site interface {
	Write(path string, data []byte) error
	Stream(path string, write func(io.Writer) error) error
}

// Write hands each file of the index to a site.
func (x *Index) Write(site Site) error {
	write := site.Write
	r := root{HasOutput: x.hasOutput, Groups: x.groups, Sizes: string(x.sizes)}
	words := slices.SortedFunc(maps.Values(x.words), func(a, b *word) int { return cmp.Compare(a.text, b.text) })
	words = slices.Compact(words)
	var err error
	r.Words, err = writeShards(write, "words", len(words), func(i int) (any, []any) {
		w := words[i]
		return w.text, []any{w.text, w.inName.steps(), w.inError.steps(), w.inOutput.steps()}
	})
	if err != nil {
		return err
	}
	r.Entries, err = writeShards(write, "entries", len(x.entries), func(id int) (any, []any) {
		e := &x.entries[id]
		fields := []any{e.Name, e.Note, e.Page, e.Status}
		if len(e.Errors)+len(e.FormerNames) > 0 {
			fields = append(fields, append([]string{}, e.Errors...))
		}
		if len(e.FormerNames) > 0 {
			fields = append(fields, e.FormerNames)
		}
		return id, fields
	})
	if err != nil {
		return err
	}
	r.Builders, err = writeShards(write, "builders", len(x.builders), func(id int) (any, []any) {
		return id, []any{x.builders[id]}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(x.builds, func(a, b buildRecord) int { return cmp.Compare(a.key, b.key) })
	r.Builds, err = writeShards(write, "builds", len(x.builds), func(i int) (any, []any) {
		return x.builds[i].key, x.builds[i].fields()
	})
	if err != nil {
		return err
	}
	return cmp.Or(writeScript(write, rootPath, "flakeboardIndex", r), site.Stream(listPath, x.list))
}

// steps gives each id as its distance from the previous id, which takes fewer digits. A common word has
// long runs of consecutive ids, so -n stands for n steps of one.
func (list ids) steps() ids {
	steps := ids{}
	var before int32
	for _, id := range list {
		switch last := len(steps) - 1; {
		case id-before == 1 && last >= 0 && steps[last] == 1:
			steps[last] = -2
		case id-before == 1 && last >= 0 && steps[last] < 0:
			steps[last]--
		default:
			steps = append(steps, id-before)
		}
		before = id
	}
	return steps
}

// writeShards puts a checksum in each path, so that a cache never joins the shards of two renders.
func writeShards(
	write func(string, []byte) error, name string, count int, record func(int) (key any, fields []any),
) ([]shard, error) {
	var all bytes.Buffer
	encoder := json.NewEncoder(&all)
	encoder.SetEscapeHTML(false)
	starts := make([]int, count+1)
	for i := range count {
		_, fields := record(i)
		if err := encoder.Encode(fields); err != nil {
			return nil, err
		}
		all.WriteByte(',')
		starts[i+1] = all.Len()
	}
	size := max(shardBytes, all.Len()/maxShards)
	if all.Len() < 2*size {
		size *= 2 // A small index is not worth a second file.
	}
	shards := []shard{}
	for first := 0; first < count; {
		// A very common word has a shard to itself, which its neighbours need not load.
		end, _ := slices.BinarySearch(starts, starts[first]+size)
		end = max(end-1, first+1)
		script := fmt.Appendf(nil, "window.flakeboardIndex = [\n%s];\n", all.Bytes()[starts[first]:starts[end]])
		path := fmt.Sprintf("%s%s-%d-%08x.js", folder, name, len(shards), crc32.ChecksumIEEE(script))
		if err := write(path, script); err != nil {
			return nil, err
		}
		key, _ := record(first)
		shards = append(shards, shard{key, path, len(script)})
		first = end
	}
	return shards, nil
}

// list writes every entry as [name, note, page, words, status], in groups by kind. It writes one entry at a time,
// because the list may be tens of megabytes.
func (x *Index) list(out io.Writer) error {
	var err error
	put := func(before string, value any) {
		encoded, _ := json.Marshal(value) //nolint:errchkjson // Strings always encode.
		if err == nil {
			_, err = fmt.Fprintf(out, "%s%s", before, encoded)
		}
	}
	opening := "window.flakeboardSearch = ["
	for i, group := range x.groups {
		put(opening+`{"title":`, group.Kind+"s")
		end, separator := len(x.entries), `,"entries":[`
		if i+1 < len(x.groups) {
			end = x.groups[i+1].First
		}
		for _, e := range x.entries[group.First:end] {
			put(separator, []string{e.Name, e.Note, e.Page, e.nameWords(), e.Status})
			separator = ","
		}
		opening = strings.TrimSuffix(separator, ",") + "]},"
	}
	if err == nil {
		_, err = io.WriteString(out, strings.TrimSuffix(opening, ",")+"]\n")
	}
	return err
}

func writeScript(write func(string, []byte) error, path, variable string, value any) error {
	script := bytes.NewBufferString("window." + variable + " = ")
	if err := json.NewEncoder(script).Encode(value); err != nil {
		return err
	}
	return write(path, script.Bytes())
}
