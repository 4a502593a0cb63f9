package testname

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Tree finds the file of a test among all the files of a repository. Unlike a Locator it never guesses: a name that
// fits several files has none. It is safe for concurrent use.
type Tree struct {
	// byStem lists the files by their name without folder and extension, and goTests by the Go tests in them.
	byStem, goTests map[string][]string
	goFolders       map[string]bool
	locator         *Locator
}

// NewTree takes the names of the tests, and the repository's files in the form of history.Clone.Files.
func NewTree(tests []string, files string) *Tree {
	t := &Tree{byStem: map[string][]string{}, goTests: map[string][]string{}, goFolders: map[string]bool{}}
	var folders []string
	for line := range strings.SplitSeq(files, "\n") {
		file, functions, _ := strings.Cut(line, "\t")
		stem, folder := path.Base(withoutExtension(file)), path.Dir(file)
		t.byStem[stem] = append(t.byStem[stem], file)
		folders = append(folders, folder)
		for function := range strings.FieldsSeq(functions) {
			t.goTests[function] = append(t.goTests[function], file)
			t.goFolders[folder] = true
		}
	}
	t.locator = NewLocator(tests, folders)
	return t
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func endsWith(file, ending string) bool { return file == ending || strings.HasSuffix(file, "/"+ending) }

// File returns the path of a test's file from the repository's root, or "".
func (t *Tree) File(test string) string {
	if files := t.candidates(test); len(files) == 1 {
		return files[0]
	}
	return ""
}

var goFunction = regexp.MustCompile(`^(?:([\w.~/-]+?)\.)?((?:Test|Example|Benchmark|Fuzz)[\pL\d_]*)(?:/|$)`)

func (t *Tree) candidates(test string) []string {
	if suite, file, isLit := CutSuite(test); isLit {
		return t.litFiles(test, suite, file)
	}
	if found := goFunction.FindStringSubmatch(test); found != nil && len(t.goTests[found[2]]) > 0 {
		return t.goFiles(found[1], found[2])
	}
	if _, _, isGo := cutPackage(test); isGo && strings.Contains(test, "/") {
		return nil
	}
	if file := fileIn(test); file != "" {
		return t.namedFiles(file)
	}
	if files := t.moduleFiles(test); len(files) > 0 {
		return files
	}
	return t.existing(t.locator.Paths(test))
}

// where returns the files with this stem for which fits returns true.
func (t *Tree) where(stem string, fits func(file string) bool) []string {
	return slices.DeleteFunc(slices.Clone(t.byStem[stem]), func(file string) bool { return !fits(file) })
}

func (t *Tree) endingWith(ending string) []string {
	return t.where(path.Base(withoutExtension(ending)), func(file string) bool { return endsWith(file, ending) })
}

func (t *Tree) existing(files []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(files))), func(file string) bool {
		return !slices.Contains(t.byStem[path.Base(withoutExtension(file))], file)
	})
}

// litFiles prefers the place where lit's custom puts the suite. It never leaves the project that the suite names.
func (t *Tree) litFiles(test, suite, file string) []string {
	if files := t.existing(t.locator.Paths(test)); len(files) > 0 {
		return files
	}
	root, _ := t.locator.suiteRoot(strings.Split(suite, "-"))
	return slices.DeleteFunc(t.endingWith(file), func(found string) bool { return root != "" && !strings.HasPrefix(found, root+"/") })
}

// goFiles looks in the package's folder: the longest ending of the import path that is a folder with tests.
func (t *Tree) goFiles(importPath, function string) []string {
	files := slices.Clone(t.goTests[function])
	if importPath == "" {
		return files
	}
	folder := importPath
	for folder != "" && !t.goFolders[folder] {
		_, folder, _ = strings.Cut(folder, "/")
	}
	if folder == "" && len(files) == 1 {
		return files // The package is at the root, or in a module that is not named after its folder.
	}
	return slices.DeleteFunc(files, func(file string) bool { return path.Dir(file) != path.Clean(folder) })
}

// namedFiles takes a path from the repository's root, from a folder in it, or from the root of a disk.
func (t *Tree) namedFiles(file string) []string {
	parts := split(file)
	isAbsolute := strings.IndexAny(file, `/\`) == 0 || strings.Contains(file, `:\`) || strings.Contains(file, ":/")
	for i := range parts {
		if files := t.existing([]string{path.Join(parts[i:]...)}); len(files) > 0 {
			return files
		} else if !isAbsolute {
			break
		}
	}
	return t.endingWith(path.Join(parts...))
}

// moduleExtensions are those of the languages in which a module or a class is named after its file.
var moduleExtensions = strings.Fields(".py .java .kt .scala .groovy .cs .php .rb .swift")

// moduleFiles takes a dotted name, such as "org.example.PoolTest.drains". Its longest start that names a file counts.
func (t *Tree) moduleFiles(test string) []string {
	body, _ := cutVariant(classFirst(strings.TrimSpace(test)))
	if end := strings.IndexAny(body, " ([<#$"); end >= 0 {
		body = body[:end]
	}
	parts := strings.FieldsFunc(body, isSeparator)
	for n := min(len(parts), maxDepth); n > 0; n-- {
		// One word, such as "pool", may name the code under test or something else.
		if n == 1 && !strings.Contains(strings.ToLower(parts[0]), "test") {
			break
		}
		module := path.Join(parts[:n]...)
		files := t.where(parts[n-1], func(file string) bool {
			return endsWith(withoutExtension(file), module) && slices.Contains(moduleExtensions, path.Ext(file))
		})
		if len(files) > 0 {
			return files
		}
	}
	return nil
}
