package files

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/input"
	"flakeboard/internal/source/filelist"
)

// These match, from an Allure folder, the files that hold no result of their own.
var (
	allureReportExtra = regexp.MustCompile(`^(?:(?:widgets|history|export|plugins?|assets|data/attachments)/.*|data/[^/]+|` +
		`index\.html|app\.js|styles\.css|favicon\.ico)$`)
	allureResultsExtra = regexp.MustCompile(`^(?:[^/]*-(?:container\.json|attachment[^/]*)|history/[^/]*\.json|` +
		`(?:categories|executor|testrun)\.json|environment\.(?:properties|xml))$`)
)

// withoutAllureExtras leaves out the pages, summaries and attachments beside Allure's results.
func withoutAllureExtras(files []*filelist.File) []*filelist.File {
	reports, resultFolders := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		folder := path.Dir(file.Key)
		if _, ok := layout.AllurePath(strings.Split(file.Key, "/")); ok && path.Base(path.Dir(folder)) == "data" &&
			strings.HasPrefix(path.Base(folder), "test-") {
			reports[path.Dir(path.Dir(folder))] = true
		} else if ok {
			resultFolders[folder] = true
		}
	}
	if len(reports)+len(resultFolders) == 0 {
		return files
	}
	return slices.DeleteFunc(files, func(file *filelist.File) bool {
		folder, below := path.Dir(file.Key), path.Base(file.Key)
		for range file.Levels {
			if reports[folder] && allureReportExtra.MatchString(below) || resultFolders[folder] && allureResultsExtra.MatchString(below) {
				return true
			}
			folder, below = path.Dir(folder), path.Base(folder)+"/"+below
		}
		return false
	})
}

// joinAllure makes one report of each Allure folder, with a path that is the same in every build.
func joinAllure(documents []*document) {
	all := make([]*input.Document, len(documents))
	for i, doc := range documents {
		all[i] = &doc.Document
		doc.levels, _ = layout.AllurePath(doc.levels)
	}
	input.JoinAllure(all)
}
