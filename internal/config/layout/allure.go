package layout

import (
	"regexp"
	"slices"
	"strings"
)

// allureName stands in a path for all the files of an Allure folder.
const allureName = "allure"

var (
	allureFolder = regexp.MustCompile(`(?i)^allure[-_]?(?:results?|reports?)$`)
	allureResult = regexp.MustCompile(`-(?:(?:result|globals)\.json|testsuite\.xml)(?:\.gz)?$`)
	uuidStart    = regexp.MustCompile(`^(?i)[0-9a-f-]{32}`)
	allureCase   = regexp.MustCompile(`^data/(?:test-cases/[^/]+|test-results/[0-9a-f]{32})\.json(?:\.gz)?$`)
)

// AllurePath treats a folder of Allure results, or a generated report, as one file, since its files have random names.
// For example, both 41/allure-results/UUID-result.json and 41/data/test-cases/5ed9.json give 41/allure.
// Any other path is returned as it is, with false.
func AllurePath(path []string) ([]string, bool) {
	const caseLevels = 3
	folders, file := path[:len(path)-1], path[len(path)-1]
	inAllureFolder := func() bool { return len(folders) > 0 && allureFolder.MatchString(folders[len(folders)-1]) }
	switch report := len(path) - caseLevels; {
	case report >= 0 && path[report] == "data" && allureCase.MatchString(strings.Join(path[report:], "/")):
		folders = path[:report]
	case strings.TrimSuffix(file, ".gz") == "globals.json" && len(folders) > 0 && folders[len(folders)-1] == "widgets":
		folders = folders[:len(folders)-1]
	case file == "index.html" && inAllureFolder(): // This may be a single-file report.
	case !allureResult.MatchString(file) || !uuidStart.MatchString(file) && !inAllureFolder():
		return path, false
	}
	if inAllureFolder() {
		folders = folders[:len(folders)-1]
	}
	return append(slices.Clip(folders), allureName), true
}
