package testname

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Paths returns the files in which a test may be written, from the repository's root, the likeliest first.
// Where the name gives only a folder, the file in it is a guess. A name that is a sentence gives none.
func (l *Locator) Paths(test string) []string {
	if suite, file, isLit := CutSuite(test); isLit {
		return l.litPaths(suite, file)
	}
	if folders, function, isGo := cutPackage(test); isGo {
		return l.goPaths(folders, function)
	}
	if label := bazelLabel.FindStringSubmatch(test); label != nil {
		return []string{path.Join(label[1], cmp.Or(label[2], "BUILD"))}
	}
	if file := fileIn(test); file != "" {
		return l.filePaths(file)
	}
	body, _ := cutVariant(classFirst(strings.TrimSpace(test)))
	if end := strings.IndexAny(body, " ([<#$"); end >= 0 {
		body = body[:end]
	}
	switch {
	case strings.Contains(body, "::") && !isCapitalised(body):
		return l.rustPaths(body)
	case strings.Contains(body, "/") && !isCapitalised(path.Base(body)) && !isCapitalised(body):
		return l.filePaths(body)
	}
	parts := strings.FieldsFunc(body, isSeparator)
	if len(parts) == 0 || len(parts) == 1 && strings.Contains(test, " ") {
		return nil
	}
	return l.dottedPaths(parts[:min(len(parts), maxDepth)])
}

var (
	bazelLabel = regexp.MustCompile(`^(?:@[\w.~+-]*)?//([^\s:]*)(?::([\w/+-]+))?`)
	// namedFile stands first, or after the marks with which Playwright, Vitest and prove join a name.
	// In JUnit XML a dot and the title follow it.
	namedFile = regexp.MustCompile(`(?:^|[›>\]] )(?:(\S+?\.(?:test|spec|cy|e2e)\.[cm]?[jt]sx?)\b|` +
		`([^\s\[]*?/[^\s\[/]+?\.(?:py|rb|[jt]sx?|t|sh|bats))\.|([^\s\[]+?\.\w+)(?:$|[\s:\[]))`)
)

// fileIn returns the source file that a name spells out, or "".
func fileIn(test string) string {
	if module, _, isPytest := strings.Cut(test, ".py::"); isPytest {
		return module + ".py"
	}
	found := namedFile.FindStringSubmatch(test)
	if found == nil {
		return ""
	}
	file := found[3]
	// A method may be called test, or go.
	body := strings.TrimSuffix(file, path.Ext(file))
	isMethod := !strings.ContainsAny(file, `/\`) && isCapitalised(strings.TrimPrefix(path.Ext(body), "."))
	if !IsFile(file) || isMethod {
		return cmp.Or(found[1], found[2])
	}
	return file
}

// filePaths returns the possible repository paths of a file. A runner's path may be absolute, or relative to the
// repository's root or to a folder in it.
func (l *Locator) filePaths(file string) []string {
	parts := split(file)
	if len(parts) == 0 {
		return nil
	}
	if strings.IndexAny(file, `/\`) == 0 || strings.HasSuffix(parts[0], ":") {
		parts = parts[max(0, slices.IndexFunc(parts, func(part string) bool { return l.known[part] })):]
	}
	if file = path.Join(parts...); l.known[parts[0]] {
		return []string{file}
	}
	return append(l.below(file), file)
}

// rustPaths takes "module::tests::case", before which cargo-nextest puts "crate." or "crate::program.".
func (l *Locator) rustPaths(test string) (files []string) {
	crate, test, hasCrate := strings.Cut(test, ".")
	if !hasCrate {
		crate, test = "", crate
	}
	crate, program, _ := strings.Cut(crate, "::")
	modules := strings.Split(test, "::")
	modules = modules[:min(len(modules)-1, maxDepth)]
	if i := slices.IndexFunc(modules, isTestFolder); i >= 0 {
		modules = modules[:i]
	}
	module := path.Join("src", cmp.Or(path.Join(modules...), "lib"))
	if program != "" {
		module = path.Join("tests", program)
	}
	for _, file := range []string{module + ".rs", module + "/mod.rs"} {
		if root := l.project(crate); root != "" {
			files = append(files, path.Join(root, file))
		} else {
			files = append(files, l.filePaths(file)...)
		}
	}
	return files
}

// dottedPaths takes packages, classes and the test itself, outermost first.
func (l *Locator) dottedPaths(parts []string) []string {
	class := slices.IndexFunc(parts, isCapitalised)
	packages := parts
	if class >= 0 {
		packages = parts[:class]
	}
	module := slices.IndexFunc(packages, func(part string) bool {
		return strings.HasPrefix(part, "test_") || strings.HasSuffix(part, "_test") || strings.HasSuffix(part, "_tests")
	})
	switch {
	case class == 0:
		return l.namespacePaths(parts[:max(1, len(parts)-1)])
	case strings.HasSuffix(packages[len(packages)-1], "_spec"):
		return l.filePaths(path.Join(packages...) + ".rb")
	case module >= 0 && class < 0 && module < len(parts)-1:
		// The last part is a function in a module, or a module in a package.
		return append(l.modulePaths(parts[:len(parts)-1], ".py"), l.modulePaths(parts, ".py")...)
	case module >= 0 || class > 0 && strings.HasPrefix(parts[len(parts)-1], "test_"):
		return l.modulePaths(packages, ".py")
	case class > 0:
		return l.javaPaths(packages, parts[class])
	}
	return l.modulePaths(parts, "")
}

// modulePaths places a module, whose name leaves out the folder that it is imported from.
func (l *Locator) modulePaths(parts []string, extension string) []string {
	file := path.Join(parts...) + extension
	files := append(l.filePaths(file), path.Join("src", file))
	if extension != "" && len(l.testFolders) == 1 && !l.known[parts[0]] {
		inside := strings.TrimPrefix(file, path.Base(l.testFolders[0])+"/")
		if inside != file || strings.HasPrefix(file, "test_") {
			return append([]string{path.Join(l.testFolders[0], inside)}, files...)
		}
	}
	if len(parts) == 1 && extension == "" {
		return l.filePaths(file)
	}
	if !slices.ContainsFunc(parts, isTestFolder) {
		files = append(files, path.Join("tests", file), path.Join("test", file))
	}
	return files
}

// javaPaths follows Maven and Gradle, in which each module has a tree of tests beside its tree of code.
func (l *Locator) javaPaths(packages []string, class string) (files []string) {
	// A module often has the same name as a package.
	module := ""
	for _, name := range packages[1:] {
		if folder := l.project(name); folder != "" && !areUsual([]string{name}) && !strings.HasPrefix(folder, "src/") {
			module = folder
		}
	}
	for _, language := range [][2]string{{"java", ".java"}, {"kotlin", ".kt"}, {"scala", ".scala"}} {
		file := path.Join(path.Join(packages...), class+language[1])
		if found := l.below(file); found != nil {
			files = append(files, strings.Replace(found[0], "src/main/", "src/test/", 1))
		} else {
			files = append(files, path.Join(module, "src/test", language[0], file))
		}
	}
	return files
}

// namespacePaths handles a GoogleTest fixture or a .NET class. A .NET project is named after the start of its
// namespace.
func (l *Locator) namespacePaths(parts []string) []string {
	for n := len(parts) - 1; n > 0; n-- {
		if root := l.project(strings.Join(parts[:n], ".")); root != "" {
			return []string{path.Join(root, path.Join(parts[n:]...)+".cs")}
		}
	}
	return l.below(parts[len(parts)-1])
}

func isCapitalised(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }
