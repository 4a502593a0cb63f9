package testname

import (
	"path"
	"slices"
	"strings"
)

// Locator guesses the source file of a test from its name. It has no checkout, and knows only a few of the repository's
// paths. It is safe for concurrent use.
type Locator struct {
	// known holds those paths, and the folders above them.
	known map[string]bool
	// endings maps the key of each suffix of a known path to the paths with that suffix.
	endings map[string][]string
	// projects maps the key of a name to the folders of that name which may hold a project.
	projects map[string][]string
	// topFolders are the known folders at the root, and testFolders those that are called test or tests.
	topFolders, testFolders []string
	// modules maps the start of a Go import path to the longest common prefix of the packages with that start.
	modules map[string][]string
	// families are those of the lit suites.
	families map[string]bool
}

// maxDepth bounds the parts of a name or a path that are looked at.
const maxDepth = 24

// NewLocator takes the names of the tests, and some paths from the repository's root.
func NewLocator(tests, paths []string) *Locator {
	l := &Locator{
		known: map[string]bool{}, endings: map[string][]string{}, projects: map[string][]string{},
		modules: map[string][]string{}, families: map[string]bool{},
	}
	for _, known := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		l.addPath(split(known))
	}
	lastSuite := ""
	for _, test := range tests {
		if suite, _, isLit := CutSuite(test); !isLit {
			l.addPackage(test)
		} else if suite != lastSuite {
			l.families[family(strings.ToLower(suite))] = true
			lastSuite = suite
		}
	}
	return l
}

func (l *Locator) addPath(parts []string) {
	whole := path.Join(parts...)
	for i, name := range parts {
		ending := keyOf(parts[i:]...)
		l.endings[ending] = append(l.endings[ending], whole)
		folder := path.Join(parts[:i+1]...)
		if l.known[folder] {
			continue
		}
		l.known[folder] = true
		if i == 0 {
			l.topFolders = append(l.topFolders, folder)
		}
		if isTestFolder(name) {
			l.testFolders = append(l.testFolders, folder)
		}
		// Deep in a tree, or among its manuals and headers, a project's name is more likely a mention of it.
		isNearTop := i == 0 || i == 1 && !slices.Contains([]string{"doc", "docs", "include", "examples"}, parts[0])
		holdsTests := i+1 < len(parts) && isTestFolder(parts[i+1]) || i > 0 && isTestFolder(parts[i-1])
		if (isNearTop || holdsTests) && !IsFile(name) {
			l.projects[keyOf(name)] = append(l.projects[keyOf(name)], folder)
		}
	}
}

// project returns the folder of that name at the top or else the only one, or "".
func (l *Locator) project(name string) string {
	folders := l.projects[keyOf(name)]
	if l.known[name] {
		return name
	}
	if len(folders) == 1 {
		return folders[0]
	}
	if i := slices.IndexFunc(folders, func(folder string) bool { return !strings.Contains(folder, "/") }); i >= 0 {
		return folders[i]
	}
	return ""
}

// below completes a path that may not start at the repository's root. It looks for a single known path whose end
// matches this path's start. It returns one path or none.
func (l *Locator) below(file string) []string {
	parts := split(file)
	for n := len(parts); n > 0 && !areUsual(parts[:n]); n-- {
		found := l.endings[keyOf(parts[:n]...)]
		if len(found) > 1 {
			return nil
		}
		if len(found) == 0 || IsFile(found[0]) && differ(path.Ext(found[0]), path.Ext(file)) {
			continue
		}
		// One folder's name is too little to go by, unless it stands where sources usually start.
		if above := path.Dir(found[0]); n > 1 || n == len(parts) || above == "." || areUsual(split(path.Base(above))) {
			if n == len(parts) && !IsFile(found[0]) {
				n--
			}
			return []string{path.Join(found[0], path.Join(parts[n:]...))}
		}
	}
	return nil
}

// split returns the parts of a path, with either kind of slash.
func split(file string) []string {
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '\\' })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
	return parts[:min(len(parts), maxDepth)]
}

// keyOf gives the same key to variants of a name: "PoolTest" and "pool_test.cc", or "libc++" and "libcxx".
func keyOf(parts ...string) string {
	body, _ := cutSuffix(strings.ToLower(strings.Join(parts, "/")))
	return strings.Map(func(r rune) rune {
		switch r {
		case '-', '_', '.', ' ':
			return -1
		case '+':
			return 'x'
		}
		return r
	}, body)
}

func isTestFolder(name string) bool { return name == "test" || name == "tests" }

// usualFolders are too common to identify a project.
var usualFolders = strings.Fields("test tests spec unit integration e2e __tests__ src lib internal pkg cmd java com org")

func areUsual(folders []string) bool {
	return !slices.ContainsFunc(folders, func(name string) bool { return !slices.Contains(usualFolders, name) })
}
