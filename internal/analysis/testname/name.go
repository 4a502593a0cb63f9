// Package testname matches the different spellings of a test's name. A spelling is a name from lit, GoogleTest, pytest,
// JUnit or Go, or a source path, or the end of such a name or path.
package testname

import (
	"slices"
	"strings"
)

// name is a spelling taken apart, in lower case.
type name struct {
	// suite is what lit puts before " :: ".
	suite string
	// parts are folders, packages, classes and the test itself, outermost first.
	parts []string
	// suffix is a file's extensions, such as ".pass.cpp".
	suffix string
	// variant is the parameter of a parameterised test, such as "[utf-8]" or "/3".
	variant string
	// xmlPath is a lit test's path as lit's XML has it, with underscores for the dots in folders.
	xmlPath string
}

// extensions are those of files that hold tests, with the commonest first.
var extensions = strings.Fields(`ll c cpp test py s mir mlir f90 cc cxx cppm m mm cu cl clcpp hip hlsl fir cir td asm f
	f95 f03 f08 cuf sh txt yaml swift sil rs go js mjs ts tsx jsx java kt rb t pdll toy`)

// kinds are the words that libc++ puts before the extension, as in ".pass.cpp".
var kinds = strings.Fields("pass compile verify fail sh gen link bench")

// IsFile reports whether a spelling ends in the extension of a kind of file that holds tests.
func IsFile(spelling string) bool {
	_, suffix := cutSuffix(spelling)
	return suffix != ""
}

// Short returns the end of a spelling by which people call the test: a file without its folders, or a case.
func Short(spelling string) string {
	body, _ := cutVariant(spelling)
	body, _ = cutSuffix(body)
	return spelling[strings.LastIndexAny(body, `/\: `)+1:]
}

func parse(spelling string) name {
	var n name
	body := strings.ToLower(spelling)
	if suite, path, ok := CutSuite(body); ok {
		file := strings.LastIndexByte(path, '/') + 1
		n.suite = strings.TrimSpace(suite)
		n.xmlPath = strings.ReplaceAll(path[:file], ".", "_") + path[file:]
		body = path
	}
	body, n.variant, n.suffix = trim(body)
	// pytest names a module by its file, and JUnit by its import path.
	body = strings.ReplaceAll(body, ".py::", "::")
	n.parts = strings.FieldsFunc(strings.ReplaceAll(body, ".exe/", "/"), isSeparator)
	return n
}

// CutSuite splits a lit name into suite and path. It cuts at the last " :: ", because a suite may be "libomptarget ::
// nvptx64".
func CutSuite(spelling string) (suite, path string, ok bool) {
	const mark = " :: "
	i := strings.LastIndex(spelling, mark)
	if i < 0 {
		return "", spelling, false
	}
	return spelling[:i], spelling[i+len(mark):], true
}

// Stem returns the last word of a spelling, which all spellings of one test share.
func Stem(spelling string) string {
	_, path, _ := CutSuite(spelling)
	body, _, _ := trim(path)
	return strings.ToLower(body[strings.LastIndexFunc(body, isSeparator)+1:])
}

// LongStem is Stem with the word before it, for when very many tests have one Stem. For example, the Stem of
// "fold.ir" is "ir", because that extension is not a known one.
func LongStem(spelling string) string {
	parts := parse(spelling).parts
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}

// Holds reports whether inner names a case within outer, which is a module, a Python file or a parent test.
func Holds(outer, inner string) bool {
	stem := Stem(outer)
	if !isTestWord(stem) || IsFile(inner) {
		return false
	}
	parts := parse(inner).parts
	return len(parts) > 1 && slices.Contains(parts[:len(parts)-1], stem)
}

func trim(spelling string) (body, variant, suffix string) {
	body, variant = cutVariant(classFirst(strings.TrimSuffix(strings.TrimSpace(spelling), "()")))
	body, suffix = cutSuffix(body)
	return strings.TrimRightFunc(body, isSeparator), variant, suffix
}

func isSeparator(r rune) bool {
	return r == '/' || r == '\\' || r == '.' || r == ':' || r == '#' || r == ' '
}

// classFirst rewrites unittest's and JUnit 4's "method (package.Class)".
func classFirst(spelling string) string {
	inner, ok := strings.CutSuffix(spelling, ")")
	method, class, _ := strings.Cut(inner, "(")
	method = strings.TrimSpace(method)
	isClass := strings.Contains(class, ".") && !strings.Contains(class, " ")
	if !ok || !isClass || strings.ContainsFunc(method, isSeparator) {
		return spelling
	}
	return strings.TrimSuffix(class, "."+method) + "." + method
}

func cutVariant(spelling string) (body, variant string) {
	if i := strings.IndexByte(spelling, '['); i > 0 && strings.HasSuffix(spelling, "]") && spelling[i-1] != ' ' {
		return spelling[:i], spelling[i:]
	}
	body = strings.TrimRight(spelling, "0123456789")
	if body != spelling && len(body) > 1 && strings.HasSuffix(body, "/") {
		return body[:len(body)-1], spelling[len(body)-1:]
	}
	return spelling, ""
}

func cutSuffix(spelling string) (body, suffix string) {
	body = spelling
	for known := extensions; ; known = kinds {
		dot := strings.LastIndexByte(body, '.')
		if dot <= 0 || !slices.Contains(known, strings.ToLower(body[dot+1:])) {
			return body, spelling[len(body):]
		}
		body = body[:dot]
	}
}

// Same reports whether two spellings can be the same test. One spelling must be the end of the other. If both give a
// suite, an extension or a parameter, these must agree.
func Same(a, b string) bool { return overlap(parse(a), parse(b)) > 0 }

// overlap returns the number of parts that two spellings share, or zero if they name different tests.
func overlap(a, b name) int {
	if len(a.parts) > len(b.parts) {
		a, b = b, a
	}
	extra := len(b.parts) - len(a.parts)
	switch {
	case differ(a.suffix, b.suffix), differ(a.variant, b.variant), differ(family(a.suite), family(b.suite)):
		return 0
	case a.xmlPath != "" && a.xmlPath == b.xmlPath:
	case extra > 0 && a.suite != "" && b.suite != "": // lit's names are whole
		return 0
	case !slices.Equal(a.parts, b.parts[extra:]):
		return 0
	case a.suite != "" && b.suite == "" && b.suffix != "" && leadElsewhere(b.parts[:extra], family(a.suite)):
		return 0
	}
	return len(a.parts)
}

// projects have a lit suite of their own name. Many share folder and file names, such as Driver/.
var projects = []string{"llvm", "clang", "flang", "lld", "lldb", "mlir", "bolt", "polly"}

// leadElsewhere reports whether the folders before a lit test's path are not the root of its suite.
func leadElsewhere(folders []string, suite string) bool {
	project, below := projectOf(folders)
	if !slices.Contains(projects, project) {
		return false
	}
	// lldb's suites lie one folder down, and lit's XML repeats the suite for a test at the top.
	return project != suite || len(below) > 0 && project != "lldb" && below[0] != suite
}

// projectOf returns the folder above "test" or else the first, where lit's XML has the suite, and the folders below.
func projectOf(folders []string) (project string, below []string) {
	if i := slices.Index(folders, "test"); i > 0 {
		return folders[i-1], folders[i+1:]
	}
	if len(folders) == 0 {
		return "", nil
	}
	return folders[0], folders[1:]
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// family is a suite without its configuration: lit runs one file as
// "AddressSanitizer-x86_64-linux" and as "AddressSanitizer-arm64-darwin".
func family(suite string) string {
	suite = strings.TrimPrefix(suite, "llvm-lib")
	if i := strings.IndexAny(suite, "- "); i > 0 {
		return suite[:i]
	}
	return suite
}
