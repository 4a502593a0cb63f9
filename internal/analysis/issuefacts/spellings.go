package issuefacts

import (
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/text/plain"
)

// certainty is how sure it is from its look alone that a name is a test's.
type certainty uint8

const (
	noTest certainty = iota
	// maybeTest could as well be a source file, a reproducer or a method.
	maybeTest
	surelyTest
)

var (
	// caseName knows Go's, lldb's, Python's, GoogleTest's and JUnit's names.
	caseName = regexp.MustCompile(`^(?:(?:[\w./-]+[./])?Test[A-Z_0-9]\w*(?:[./#][\w#=-]+)*|` +
		`(?:\w+\.)*test_\w+(?:\.\w+)*|[\w./\\-]+\.py::[\w:]+|libc\.test(?:\.\w+){2,}|` +
		`(?:\w+::)+(?:tests?::(?:\w+::)*\w+|test_\w+)|` +
		`(?:[\w.-]+/)*(?:[a-z]\w*\.)*[A-Z]\w*Tests?(?:\.exe)?(?:[./#][A-Za-z]\w*)+(?:/\d+)?)$`)
	nodeTestName   = regexp.MustCompile(`^(?:[a-z-]+[./])?test-\w+(?:-\w+)+$`)
	googleTestName = regexp.MustCompile(`^[A-Z]\w*[a-z]\w*\.[A-Z]\w*[a-z]\w*$`)
	shard          = regexp.MustCompile(`/\d+/\d+$|^(?:[\w/]*\./)?[\w-]+Tests?(?:\.exe)?(?:/\d+)?$`)
	testFile       = regexp.MustCompile(`(?:^|/)(?:Test\w+\.py|test_\w+\.py)$|\.(?:pass|verify|fail|sh)\.\w+$|` +
		`\.test$|\.(?:test|spec)\.[jt]sx?$`)
	namedAsTest = regexp.MustCompile(`^[\w./-]*\wTests?\.cpp$|^[a-z]\w*(?:-\w+){2,}-test$`)
	testFolder  = regexp.MustCompile(`(?:^|/)((?:[\w+-]+/)?(?:tests?|test-e2e)/.+)`)
	pathLike    = regexp.MustCompile(`^[\w./+@:-]+$`)
	sourceFile  = regexp.MustCompile(`(?:^|/)(?:lib|src|source|include|unittests|utils|Inputs|Output|packages)/|` +
		`(?:^|/)[A-Z]\w*[a-z]\w*\.cpp$|\.(?:go|txt|sh|yaml|java|rs|js|ts)$`)
	notATest = regexp.MustCompile(`(?i)(?:^|/)(?:(?:dotest|lit|lldbtest|conftest|setup|__init__|regrtest|` +
		`runtests?|cmakelists|main|foo|bar|tests?|testcase|repro\w*|reduced|bug|crash|example|sample|input|source|` +
		`file|[a-z])\d?\.\w+|lit\.[\w.]+)$`)
	supportFile = regexp.MustCompile(`/(?:Inputs|Output|support|UnitTest|lldbsuite|libregrtest)/`)
	notACase    = regexp.MustCompile(`^Test(?:Cases?|Suites?|Base|Runner|Main|Body|PyPI|NG)$|` +
		`\.(?:h|hpp|exe|o|obj|so|dll|log|json|xml|md|cfg|out|tmp|zip|cmake|dir)$`)
)

// spelling returns a token as the name of a test, if it can be one.
func spelling(word string) (string, certainty) {
	if len(word) < 5 || len(word) > 400 || !strings.ContainsAny(word, "./_:") && word[1:4] != "est" {
		return "", noTest
	}
	if filter, ok := strings.CutPrefix(word, "--gtest_filter="); ok && googleTestName.MatchString(filter) {
		return filter, surelyTest
	}
	word = strings.TrimPrefix(word, "Tests::") // the end of "Clangd Unit Tests::Binary/Suite/Case"
	if strings.Contains(word, "://") {
		if word, _, _ = strings.Cut(word, "#"); !strings.Contains(word, "/blob/") {
			return "", noTest
		}
	}
	if testname.IsFile(word) {
		return fileSpelling(word)
	}
	isCase := plain.ContainsAny(word, "Test", "test") && caseName.MatchString(word)
	if isCase && !isShard(word) && !notACase.MatchString(word) {
		return word, surelyTest
	}
	if plain.IsUpper(word[0]) && googleTestName.MatchString(word) ||
		strings.Contains(word, "test-") && !strings.Contains(word, "test-suite") && nodeTestName.MatchString(word) {
		return word, maybeTest
	}
	return "", noTest
}

// isShard knows GoogleTest's binaries and their shards, whose cases differ from build to build.
func isShard(name string) bool {
	return shard.MatchString(withoutSuite(name))
}

func fileSpelling(word string) (string, certainty) {
	path := strings.ReplaceAll(strings.ReplaceAll(word, `\\`, "/"), `\`, "/")
	if !pathLike.MatchString(path) || path[0] == '-' || supportFile.MatchString(path) {
		return "", noTest
	}
	inTests := testFolder.FindStringSubmatch(path)
	deepInTests := inTests != nil && strings.Count(inTests[1], "/") >= 3
	absolute := path[0] == '/' || strings.Contains(path, ":/")
	if inTests != nil && absolute {
		path = inTests[1]
	}
	switch {
	case notATest.MatchString(path) && (!deepInTests || strings.HasSuffix(path, ".py")):
		return "", noTest
	case inTests != nil && !strings.HasSuffix(path, ".txt") && !strings.HasSuffix(path, "_test.cpp"),
		testFile.MatchString(path):
		return path, surelyTest
	case absolute || sourceFile.MatchString(path) || strings.HasSuffix(path, ".py"):
		return "", noTest
	}
	return path, maybeTest
}

// litName returns the lit name whose last "::" is token i.
func (s *sentence) litName(i int) (string, bool) {
	if i == 0 || i+1 == len(s.tokens) || s.word(i+2) == "::" || !strings.ContainsAny(s.word(i+1), "./") {
		return "", false
	}
	first := i - 1
	switch {
	case (s.word(i-2) == "::" || s.word(i-2) == "unit") && i >= 3: // As in "libomptarget :: TARGET :: path".
		first = i - 3
	case slices.Contains([]string{"tools", "multiplex"}, s.word(first)) && i >= 2:
		first = i - 2
	}
	var words []string
	for _, t := range s.tokens[first : i+2] {
		words = append(words, t.text)
	}
	return strings.Join(words, " "), true
}
