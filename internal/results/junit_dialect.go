package results

import (
	"bytes"
	"strings"
)

// junitDialect is a writer whose names or repeats need handling of their own.
type junitDialect uint8

const (
	plainDialect junitDialect = iota
	pytestDialect
	litDialect
	goDialect
	testNGDialect
	// singleRecordDialect writes one record a test, so that two of one name are two tests.
	singleRecordDialect
)

func rootDialect(xml *xmlScanner) junitDialect {
	switch string(xml.raw("name")) {
	case "pytest tests":
		return pytestDialect
	case "jest tests", "vitest tests", "Mocha Tests":
		return singleRecordDialect
	}
	if len(xml.attributes) == 1 && xml.attributesStart("time") {
		return litDialect
	}
	return plainDialect
}

func suiteDialect(xml *xmlScanner, root junitDialect) junitDialect {
	switch {
	case string(xml.raw("name")) == "pytest", xml.attributesStart("name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname"):
		return pytestDialect
	case strings.Contains(xml.lastComment, "org.testng.reporters"):
		return testNGDialect
	case contains(xml.raw("xsi:noNamespaceSchemaLocation"), "surefire"):
		return singleRecordDialect
	case root == litDialect && !xml.attributesStart("name", "tests", "failures", "skipped"):
		return plainDialect
	}
	return root
}

// repeatsAreRetries reports whether a pass that follows a failure of the same name is the same test again.
func (s *junitSuite) repeatsAreRetries(test string) bool {
	// JUnit 5 names the cases of every parameterised method in a class "[1] …".
	_, parameter, _ := strings.Cut(test, ".[")
	return s.dialect != singleRecordDialect && s.dialect != testNGDialect && s.dialect != litDialect && !hasShape([]byte(parameter), "0")
}

// appendTestName names the <testcase> at hand, as its runner's own output does where that is possible.
func (s *junitSuite) appendTestName(out []byte, xml *xmlScanner) []byte {
	class, name := bytes.TrimSpace(xml.raw("classname")), bytes.TrimSpace(xml.raw("name"))
	if string(class) == "test" { // Node gives every test this class.
		class = nil
	}
	switch {
	case s.dialect == goDialect && string(name) == "TestMain":
		return append(out, s.name...)
	case s.dialect == pytestDialect && len(class) > 0:
		return appendUnescaped(append(appendPytestPath(out, class, xml.raw("file")), "::"...), name)
	case s.dialect == litDialect && isLitClass(s.name, xml.value("classname"), name):
		return appendUnescaped(appendLitFolder(out, s.name, xml.value("classname")), name)
	case len(class) == 0:
		if s.name == "" || s.name == string(name) || s.dialect == pytestDialect || isQualified(name) {
			return appendUnescaped(out, name)
		}
		out = append(out, s.name...)
	case startsWithClass(name, class):
		return appendUnescaped(out, name)
	default:
		out = appendUnescaped(out, class)
	}
	if len(name) == 0 {
		return out
	}
	return appendUnescaped(append(out, '.'), name)
}

// isQualified knows a name that has its package and class in it.
func isQualified(name []byte) bool {
	name, _, _ = cut(name, "(")
	return bytes.Count(name, []byte(".")) >= 2 && !contains(name, " ")
}

func startsWithClass(name, class []byte) bool {
	rest, ok := bytes.CutPrefix(name, class)
	return ok && (len(rest) == 0 || rest[0] == '.' || rest[0] == ' ' || rest[0] == ':')
}

// appendPytestPath turns "tests.test_x.TestY" back into "tests/test_x.py::TestY". The classes are the last parts that start with a capital.
func appendPytestPath(out, class, file []byte) []byte {
	moduleEnd := len(class)
	for {
		dot := bytes.LastIndexByte(class[:moduleEnd], '.')
		if dot < 0 || dot+1 == moduleEnd || !isUpper(class[dot+1]) || len(file) == moduleEnd+len(".py") {
			break
		}
		moduleEnd = dot
	}
	for _, b := range class[:moduleEnd] {
		if b == '.' {
			b = '/'
		}
		out = append(out, b)
	}
	out = append(out, ".py"...)
	for _, b := range class[moduleEnd:] {
		if b == '.' {
			out = append(out, "::"...)
		} else {
			out = append(out, b)
		}
	}
	return out
}

// isLitClass knows lit's "Suite.folder/folder", over a file or a GoogleTest case.
func isLitClass(suite, class string, name []byte) bool {
	folder, ok := strings.CutPrefix(class, suite+".")
	return ok && !strings.Contains(folder, ".") && (folder == suite || strings.Contains(folder, "/") || contains(name, "."))
}

// appendLitFolder writes "Suite :: folder/". Lit has turned each dot into an underscore, which only "./" lets us undo.
func appendLitFolder(out []byte, suite, class string) []byte {
	out = append(append(out, suite...), " :: "...)
	if folder := class[len(suite)+1:]; folder != suite {
		out = append(out, strings.ReplaceAll("/"+folder+"/", "/_/", "/./")[1:]...)
	}
	return out
}
