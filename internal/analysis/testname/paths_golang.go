package testname

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	goTest       = regexp.MustCompile(`^([\w.~/-]+?)\.(?:Test|Example|Benchmark|Fuzz)([\pL\d_]*)(?:/|$)`)
	hostedGoPath = regexp.MustCompile(`^[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,}/[\w.~/-]+$`)
	majorVersion = regexp.MustCompile(`^v\d+$`)
)

// forges give each repository an import path of three parts, at least.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}

// cutPackage returns the import path of a Go test or package, and what its function is called after "Test".
func cutPackage(test string) (folders []string, function string, isGo bool) {
	if strings.Contains(test, "::") {
		return nil, "", false
	}
	if found := goTest.FindStringSubmatch(test); found != nil {
		test, function = found[1], found[2]
		isGo = strings.Contains(test, "/") && !IsFile(test) || !strings.ContainsAny(test, "._")
	}
	folders = split(test)
	return folders, function, len(folders) > 0 && (isGo || hostedGoPath.MatchString(test))
}

// usualModule returns the parts of an import path that most likely name its module.
func usualModule(folders []string) []string {
	size := 1
	if slices.Contains(forges, folders[0]) {
		return folders[:min(3, len(folders))]
	} else if strings.Contains(folders[0], ".") && len(folders) > 1 && !areUsual(folders[1:2]) {
		size = 2
	}
	return folders[:size]
}

// addPackage narrows what a test's module can be: all of a module's packages start with it.
func (l *Locator) addPackage(test string) {
	folders, _, isGo := cutPackage(test)
	if !isGo {
		return
	}
	start := path.Join(usualModule(folders)...)
	shared, seen := l.modules[start]
	if !seen {
		shared = folders
	}
	n := 0
	for n < min(len(shared), len(folders)) && shared[n] == folders[n] {
		n++
	}
	l.modules[start] = shared[:n]
}

func (l *Locator) goPaths(folders []string, function string) (files []string) {
	folder := path.Join(l.withinModule(folders)...)
	// TestPoolDrains is in pool_drains_test.go, or in pool_test.go.
	name := ""
	for i, r := range function {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(function[i-1])) && len(files) < maxDepth {
			files = append(l.filePaths(path.Join(folder, name+"_test.go")), files...)
			name += "_"
		}
		if len(name) < 100 {
			name += string(unicode.ToLower(r))
		}
	}
	return append(l.filePaths(path.Join(folder, name+"_test.go")), files...)
}

// withinModule drops the module's own path from a package's.
func (l *Locator) withinModule(folders []string) []string {
	usual := usualModule(folders)
	size := len(usual)
	if size < len(folders) && majorVersion.MatchString(folders[size]) {
		size++
	}
	longest := min(len(l.modules[path.Join(usual...)]), len(folders)-1)
	isFixed := folders[0] == "github.com"
	for n := size; n < len(folders); n++ {
		if l.known[folders[n]] {
			return folders[n:]
		}
		if n >= longest || isFixed || areUsual(folders[n:n+1]) {
			break
		}
	}
	if n := len(usual) - 1; !slices.Contains(forges, folders[0]) && l.known[folders[n]] {
		return folders[n:]
	}
	return folders[size:]
}
