package input

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/format/results"
)

const (
	allureSummaryHint    = "it is the summary table of an Allure report; give the whole report, with its data folder"
	allurePageHint       = "it is the page of an Allure report, and holds no results; give the whole report, with its data folder"
	allureHistoryHint    = "it is Allure's history file, which has no retries; give the results or the report of each run"
	allureAttachmentHint = "it is an attachment of an Allure test; give the folder with the results"
)

// allureAttachment matches what a test attached, which may well look like a log, a report or a table of results.
var allureAttachment = regexp.MustCompile(`(?:^|/)(?:[0-9a-f-]{32,}-attachment|data/attachments/[0-9a-f]{8,})(?:\.[^/]*)?$`)

// allureHint says what a file of Allure is, for use if the file gives no results.
func allureHint(head []byte) string {
	switch {
	case results.IsAllurePage(head):
		return allurePageHint
	case bytes.HasPrefix(head, []byte(`{"uuid":`)) && bytes.Contains(head, []byte(`"knownTestCaseIds":`)):
		return allureHistoryHint
	case bytes.HasPrefix(head, []byte("Full Name,")) && isAllureSummary(head):
		return allureSummaryHint
	}
	return ""
}

// isAllureSummary recognises the suites.csv of Allure 2 and the CSV report of Allure 3. They have no retries.
func isAllureSummary(head []byte) bool {
	return csvfile.Detect(head, func(header csvfile.Header) bool {
		return header.Find("parent suite") != csvfile.Absent && header.Find("sub suite") != csvfile.Absent &&
			(header.Find("stop time") != csvfile.Absent || header.Find("stack trace") != csvfile.Absent)
	})
}

var (
	allureGlobals = regexp.MustCompile(`(?:^|/)(?:[0-9a-f-]{32,}-(?:globals|container)|widgets/globals)\.json(?:\.gz)?$`)
	// allureReportPart matches the folders of a generated report that hold results.
	allureReportPart = regexp.MustCompile(`(^|/)(?:data/test-(?:cases|results)|widgets)$`)
)

var allureResultsExtra = regexp.MustCompile(
	`^(?:[^/]*-attachment[^/]*|history/[^/]*\.json|(?:categories|executor|testrun)\.json|environment\.(?:properties|xml))$`)

// IsAllureExtra reports whether a path within a folder of Allure's results is an attachment or a file of settings.
func IsAllureExtra(below string) bool { return allureResultsExtra.MatchString(below) }

// allureRunFolder is the same for all the files of one run.
func allureRunFolder(file string) string {
	return allureReportPart.ReplaceAllString(path.Dir(file), "${1}data")
}

// JoinAllure makes one run of the Allure files in each folder. The folder's first document gets the run.
// The others are left with no steps, and are marked as Joined.
func JoinAllure(documents []*Document) {
	byFolder := map[string][]*Document{}
	damaged := map[string]bool{}
	for _, doc := range documents {
		if doc.Report.Allure != nil && doc.Report.Allure.IsWholeRun {
			continue
		}
		folder := allureRunFolder(doc.Path)
		_, isNamed := layout.AllurePath(strings.Split(doc.Path, "/"))
		if doc.Report.Allure != nil && !doc.Joined {
			byFolder[folder] = append(byFolder[folder], doc)
		}
		if isNamed && doc.isEmpty && len(doc.Faults) == 0 {
			doc.Faults = []error{errors.New("this Allure result is empty, so its run is not whole; if a whole copy exists, use that")}
		}
		damaged[folder] = damaged[folder] || len(doc.Faults) > 0 && (isNamed || doc.Report.Allure != nil)
	}
	for folder, members := range byFolder {
		var files []*results.Allure
		var digests []string
		for _, doc := range members {
			files, digests = append(files, doc.Report.Allure), append(digests, doc.Digest)
			doc.Report, doc.Joined = results.File{Format: doc.Format}, true
		}
		slices.Sort(digests)
		var all digest
		_, _ = fmt.Fprint(&all, digests, damaged[folder]) // A digest cannot fail.
		members[0].Report = results.JoinAllure(files, !damaged[folder])
		members[0].Digest = fmt.Sprintf("%08x%x", all.sum, all.size)
	}
}

// dropAllureCopies keeps only one copy if both a generated report and its raw results are present.
func dropAllureCopies(documents []*Document) {
	var runs []*results.Allure
	for _, doc := range documents {
		if doc.Report.Allure != nil && len(doc.Report.Steps) > 0 {
			runs = append(runs, doc.Report.Allure)
		}
	}
	if len(runs) < 2 {
		return
	}
	copies := results.AllureCopies(runs)
	for _, doc := range documents {
		if copies[doc.Report.Allure] {
			doc.Report.Steps = nil
		}
	}
}
