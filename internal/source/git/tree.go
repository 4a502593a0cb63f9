package git

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// difference finds the files in which two trees differ. Unlike go-git's DiffTree it can stop early, so a commit that
// moves every file costs no more than a small commit.
type difference struct {
	repo *repository
	// found takes each file with its new entry, and reports whether to go on.
	found   func(path string, entry object.TreeEntry) bool
	entries int
	stopped bool
}

// compare takes the zero hash for an empty tree.
func (d *difference) compare(folder string, oldTree, newTree plumbing.Hash) error {
	if oldTree == newTree || strings.Count(folder, "/") > maxDepth {
		return nil
	}
	before, oldErr := d.repo.entriesOf(oldTree)
	after, newErr := d.repo.entriesOf(newTree)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	pairs := changedEntries(before, after)
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if d.entries++; d.stopped || d.entries > maxTreeEntries {
			break
		}
		if pair := pairs[name]; !strings.HasSuffix(name, "/") {
			d.stopped = !strings.ContainsAny(folder+name, "\t\n") && !d.found(folder+name, pair[1])
		} else if err := d.compare(folder+name, pair[0].Hash, pair[1].Hash); err != nil {
			return err
		}
	}
	return nil
}

// changedEntries returns the old and the new entry for each name that changed. A folder's name ends with a slash.
func changedEntries(before, after []object.TreeEntry) map[string][2]object.TreeEntry {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	pairs := map[string][2]object.TreeEntry{}
	for side, entries := range [][]object.TreeEntry{before, after} {
		for _, entry := range entries {
			name := entry.Name
			if entry.Mode == filemode.Dir {
				name += "/"
			}
			pair := pairs[name]
			pair[side] = entry
			pairs[name] = pair
		}
	}
	maps.DeleteFunc(pairs, func(_ string, pair [2]object.TreeEntry) bool { return pair[0] == pair[1] })
	return pairs
}

func (r *repository) entriesOf(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	tree, err := object.GetTree(r, hash)
	if err != nil {
		return nil, err
	}
	return tree.Entries, nil
}

// changedFiles returns the files that differ from the commit's first parent, one a line.
func (r *repository) changedFiles(commit *object.Commit) (string, error) {
	var before plumbing.Hash
	if commit.NumParents() > 0 {
		parent, err := commit.Parent(0)
		if err != nil {
			return "", err
		}
		before = parent.TreeHash
	}
	var files []string
	d := difference{repo: r, found: func(path string, _ object.TreeEntry) bool {
		files = append(files, path)
		return len(files) < maxChangedFiles
	}}
	if err := d.compare("", before, commit.TreeHash); err != nil {
		return "", err
	}
	return strings.Join(files, "\n"), nil
}

// listFiles returns the text for history.Clone.Files.
func (r *repository) listFiles(ctx context.Context, tree plumbing.Hash) (string, error) {
	var lines []string
	d := difference{repo: r, found: func(path string, entry object.TreeEntry) bool {
		if strings.HasSuffix(path, "_test.go") {
			path += r.goTestsIn(entry)
		}
		lines = append(lines, path)
		return ctx.Err() == nil
	}}
	err := d.compare("", plumbing.ZeroHash, tree)
	return strings.Join(lines, "\n"), errors.Join(err, ctx.Err())
}

var goTestFunction = regexp.MustCompile(`\nfunc ((?:Test|Example|Benchmark|Fuzz)[\pL\d_]*)\(`)

// goTestsIn returns a file's test functions, each after a tab. A Go test's name does not say which file it is in.
// A file that cannot be read, as in a partial clone, has none.
func (r *repository) goTestsIn(entry object.TreeEntry) string {
	blob, err := object.GetBlob(r, entry.Hash)
	if err != nil || blob.Size > maxSourceFile {
		return ""
	}
	text, _ := object.NewFile(entry.Name, entry.Mode, blob).Contents()
	var functions strings.Builder
	for _, found := range goTestFunction.FindAllStringSubmatch(text, -1) {
		functions.WriteString("\t" + found[1])
	}
	return functions.String()
}
