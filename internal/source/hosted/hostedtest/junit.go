package hostedtest

import (
	"fmt"
	"html"
	"strings"
)

// JUnit returns the job's tests as a JUnit report.
func (j Job) JUnit() string {
	var report strings.Builder
	for _, test := range j.Tests {
		fmt.Fprintf(&report, `<testcase classname="%s" name="%s">`, html.EscapeString(test.Class), html.EscapeString(test.Name))
		if test.Failure != "" {
			fmt.Fprintf(&report, "<failure>%s</failure>", html.EscapeString(test.Failure))
		}
		report.WriteString("</testcase>\n")
	}
	return "<testsuite>\n" + report.String() + "</testsuite>\n"
}
