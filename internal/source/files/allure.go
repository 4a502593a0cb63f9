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

// allureReportExtra matches, from a report's folder, the files that hold no result of their own.
var allureReportExtra = regexp.MustCompile(`^(?:(?:widgets|history|export|plugins?|assets|data/(?:attachments|history|test-env-groups))/.*|` +
	`data/[^/]+|index\.html|(?:[\w-]+\.)?app(?:-\w+)?\.js(?:\.LICENSE\.txt)?|styles(?:-\w+)?\.css|favicon\.ico|[^/]+\.woff2?|` +
	`(?:summary|test-results)\.json)$`)

// withoutAllureExtras leaves out the pages, summaries and attachments beside Allure's results.
func withoutAllureExtras(files []*filelist.File) []*filelist.File {
	reports, resultFolders := map[string]bool{}, map[string]bool{}
	var cases []*filelist.File
	holdsResults := map[*filelist.File]bool{}
	for _, file := range files {
		folder := path.Dir(file.Key)
		_, isAllure := layout.AllurePath(strings.Split(file.Key, "/"))
		holdsResults[file] = isAllure && path.Base(file.Key) != "index.html"
		switch {
		case !holdsResults[file]:
		case path.Base(folder) == "widgets":
			cases = append(cases, file)
		case path.Base(path.Dir(folder)) == "data" && strings.HasPrefix(path.Base(folder), "test-"):
			reports[path.Dir(path.Dir(folder))] = true
			cases = append(cases, file)
		default:
			resultFolders[folder] = true
		}
	}
	if len(reports)+len(resultFolders) == 0 {
		return files
	}
	copies := latestCopies(cases)
	return slices.DeleteFunc(files, func(file *filelist.File) bool {
		folder, below := path.Dir(file.Key), path.Base(file.Key)
		if holdsResults[file] {
			return copies[file]
		}
		if path.Base(folder) == "last-history" { // A site of reports keeps the trends for its next report here.
			return true
		}
		for range file.Levels {
			// A container holds only hooks. The gate reads them, and the history has no place for them.
			isExtra := input.IsAllureExtra(below) || !strings.Contains(below, "/") && strings.HasSuffix(below, "-container.json")
			if reports[folder] && allureReportExtra.MatchString(below) || resultFolders[folder] && isExtra {
				return true
			}
			folder, below = path.Dir(folder), path.Base(folder)+"/"+below
		}
		return false
	})
}

// latestCopies finds the test cases of a report that repeats a numbered report. A published site
// often has the newest report twice: in 41/, and at the top or in latest/.
func latestCopies(cases []*filelist.File) map[*filelist.File]bool {
	numbered, copies := map[nameAndSize]bool{}, map[*filelist.File]bool{}
	var others []*filelist.File
	for _, file := range cases {
		if slices.ContainsFunc(file.Levels[:len(file.Levels)-1], layout.NamesARun) {
			numbered[sizeKey(file)] = true
		} else {
			others = append(others, file)
		}
	}
	for _, file := range others {
		copies[file] = numbered[sizeKey(file)]
	}
	return copies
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
