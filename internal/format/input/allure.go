package input

import (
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
	allureSummaryHint    = "it is the summary table of an Allure report; give the whole report, with data/test-cases"
	allureAttachmentHint = "it is an attachment of an Allure test; give the folder with the results"
)

// allureAttachment matches what a test attached, which may well look like a log, a report or a table of results.
var allureAttachment = regexp.MustCompile(`(?:^|/)(?:[0-9a-f-]{32,}-attachment|data/attachments/[0-9a-f]{8,})(?:\.[^/]*)?$`)

// isAllureSummary recognises an Allure report's suites.csv, which has no output and no retries.
func isAllureSummary(head []byte) bool {
	return csvfile.Detect(head, func(header csvfile.Header) bool {
		return header.Find("parent suite") != csvfile.Absent && header.Find("sub suite") != csvfile.Absent &&
			header.Find("stop time") != csvfile.Absent
	})
}

// JoinAllure makes one run of the Allure files in each folder. The folder's first document gets the run.
// The others are left with no steps, and are marked as Joined.
func JoinAllure(documents []*Document) {
	byFolder := map[string][]*Document{}
	damaged := map[string]bool{}
	for _, doc := range documents {
		folder := path.Dir(doc.Path)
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
