package input

import (
	"path"
	"regexp"
	"strings"
)

var shardNumber = regexp.MustCompile(`\d+`)

// EmptyShards returns a warning for each file in an archive that is named like the reports, but holds no results.
func EmptyShards(documents []Document) (problems []string) {
	shape := func(doc *Document) string { return shardNumber.ReplaceAllString(path.Base(doc.Member), "0") }
	stem := func(doc *Document) string { return strings.TrimSuffix(doc.Member, path.Ext(doc.Member)) }
	shapes, stems, extensions := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range documents {
		if doc := &documents[i]; doc.Report.Format != "" {
			shapes[shape(doc)] = true
			stems[stem(doc)] = true
			extensions[path.Ext(doc.Member)] = true
		}
	}
	for i := range documents {
		doc := &documents[i]
		// An empty log is nothing unusual, and Bazel keeps a log beside each report.
		extension := path.Ext(doc.Member)
		isEmptyReport := doc.isEmpty && extensions[extension] && extension != ".log" && extension != ".txt"
		if doc.Format == "" && len(doc.Faults) == 0 && (isEmptyReport || shapes[shape(doc)] && !stems[stem(doc)]) {
			problems = append(problems, doc.Member+" holds no test results, as the files like it do")
		}
	}
	return problems
}
