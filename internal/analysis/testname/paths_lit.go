package testname

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// litPaths follows lit's custom: the suite "Project-Part" is PROJECT/test or PROJECT/test/PART.
func (l *Locator) litPaths(suite, file string) (files []string) {
	suite, _, _ = strings.Cut(suite, " :: ")
	words := strings.Split(strings.TrimSpace(suite), "-")
	words = words[:min(len(words), maxDepth)]
	// A suite that is named after its configuration file has the form VENDOR-PROJECT-KIND.cfg.in.
	if strings.Contains(suite, ".cfg") && len(words) > 2 {
		words = words[1:2]
	}
	folder := "test"
	isUnit := slices.ContainsFunc(words[1:], func(word string) bool { return strings.EqualFold(word, "unit") })
	if isUnit && !IsFile(file) {
		folder, file = "unittests", unitSource(file)
	}
	file = path.Join(split(file)...)

	root, rest := l.suiteRoot(words)
	if root == "" {
		return l.unknownSuitePaths(words[0], folder, file)
	}
	switch {
	case slices.ContainsFunc(split(root), isTestFolder):
		folder = ""
	case l.known[root+"/tests"] && !l.known[path.Join(root, folder)]:
		folder = "tests"
	}
	files = []string{path.Join(root, folder, file)}
	if len(rest) > 0 && rest[0] != "" && !isUnit {
		part := strings.ToLower(rest[0])
		for _, spelled := range []string{part, strings.ToUpper(part), strings.ToUpper(part[:1]) + part[1:]} {
			files = append(files, path.Join(root, folder, spelled, file))
		}
	}
	return files
}

// suiteRoot returns the known folder that the first words of a suite name, or "", and the other words.
func (l *Locator) suiteRoot(words []string) (root string, rest []string) {
	for n := len(words); n > 0; n-- {
		if root := l.project(strings.Join(words[:n], "-")); root != "" {
			return root, words[n:]
		}
	}
	if short := sanitizerName(words[0]); short != "" {
		return cmp.Or(l.project(short), "compiler-rt/test/"+short), nil
	}
	// "Clang Tools" is in clang-tools-extra.
	if start := strings.ToLower(strings.ReplaceAll(words[0], " ", "-")); strings.Contains(start, "-") {
		for _, folder := range l.topFolders {
			if strings.HasPrefix(folder, start) {
				return folder, nil
			}
		}
	}
	return "", nil
}

// sanitizerName is "asan" for AddressSanitizer, and "" for a suite that is no sanitizer's.
func sanitizerName(suite string) string {
	switch kind, isLong := strings.CutSuffix(suite, "Sanitizer"); {
	case isLong:
		initials := slices.DeleteFunc([]rune(kind), unicode.IsLower)
		return strings.ToLower(string(initials)) + "san"
	case strings.HasSuffix(suite, "San"), strings.HasSuffix(suite, "SAN"):
		return strings.ToLower(suite)
	case suite == "SanitizerCommon":
		return "sanitizer_common"
	}
	return ""
}

// unknownSuitePaths handles a suite that may cover the whole repository. Similar folders in another project do not
// count.
func (l *Locator) unknownSuitePaths(suite, folder, file string) []string {
	project := strings.ReplaceAll(strings.ToLower(suite), "++", "xx")
	files := []string{path.Join(project, folder, file)}
	if slices.Contains(projects, project) {
		return files
	}
	for _, found := range l.below(file) {
		if top, _, _ := strings.Cut(found, "/"); isTestFolder(top) || found == file {
			files = append(files, found)
		}
	}
	if len(l.families) == 1 {
		files = append(files, path.Join(folder, file), path.Join("tests", file))
	}
	return files
}

// unitSource takes "Folder/./Program/Fixture/Case". The file is usually named after the fixture.
func unitSource(test string) string {
	folder, inside, marked := strings.Cut("/"+test, "/./")
	parts := split(inside)
	if !marked {
		parts = split(test)
		program := max(0, len(parts)-3)
		folder, parts = path.Join(parts[:program]...), parts[program:]
	}
	if len(parts) == 0 {
		return folder
	}
	return path.Join(folder, parts[min(1, len(parts)-1)]+".cpp")
}
