package jenkins

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"

	"flakeboard/internal/format/jenkinsdata"
)

// The fields leave out stdout, because each case without output of its own repeats all the output of its suite.
const (
	suiteFields = "suites[name,enclosingBlockNames,cases[className,name,status,duration,errorDetails,errorStackTrace," +
		"flakyFailures[message,stackTrace],rerunFailures[message]]]"
	reportFields = suiteFields + ",childReports[child[url],result[" + suiteFields + "]]"
)

// report is a build's test report. An aggregated report, such as that of a Maven project, has only children.
type report struct {
	Suites   []suite `json:"suites"`
	Children []struct {
		Child struct {
			URL string `json:"url"`
		} `json:"child"`
		Result report `json:"result"`
	} `json:"childReports"`
}

func (r report) isWhole() bool { return r.Suites != nil || r.Children != nil }

type suite struct {
	Name string `json:"name"`
	// Blocks are the stages around the suite, innermost first.
	Blocks []string   `json:"enclosingBlockNames"`
	Cases  []testCase `json:"cases"`
}

type testCase struct {
	Class    string    `json:"className"`
	Name     string    `json:"name"`
	Status   string    `json:"status"`
	Duration float64   `json:"duration"`
	Message  string    `json:"errorDetails"`
	Trace    string    `json:"errorStackTrace"`
	Flakes   []attempt `json:"flakyFailures"`
	Reruns   []attempt `json:"rerunFailures"`
}

// attempt is a failed attempt. Jenkins may give none of its fields.
type attempt struct {
	Message string `json:"message"`
	Trace   string `json:"stackTrace"`
}

// failed takes an unknown status for a failure, since a wrong pass is the worse error.
func (c testCase) failed() bool {
	return c.Status != "PASSED" && c.Status != "FIXED" && c.Status != "SKIPPED"
}

// byStage returns the report's stages, and the suites of each. The child of an aggregated report counts as a stage.
func (r report) byStage() (stages []jenkinsdata.Stage, suites map[string][]suite) {
	all := r.Suites
	for _, child := range r.Children {
		for _, s := range child.Result.Suites {
			s.Blocks = append(s.Blocks, ownerOf(child.Child.URL))
			all = append(all, s)
		}
	}
	suites = map[string][]suite{}
	places := map[string]int{}
	for _, s := range all {
		slices.Reverse(s.Blocks)
		name := strings.Join(slices.Compact(s.Blocks), " / ")
		if suites[name] == nil {
			places[name], stages = len(stages), append(stages, jenkinsdata.Stage{Name: name, Tests: map[string]bool{}})
		}
		suites[name] = append(suites[name], s)
		stage := &stages[places[name]]
		for _, c := range s.Cases {
			stage.Tests[c.Class+"."+c.Name], stage.Failed = true, stage.Failed || c.failed()
		}
	}
	return slices.DeleteFunc(stages, func(s jenkinsdata.Stage) bool { return len(s.Tests) == 0 }), suites
}

// asFile writes suites as Jenkins's junitResult.xml, so that one reader serves both the API and a jobs folder.
// encoding/xml would replace the colour codes in the output, which then could not be removed.
func asFile(suites []suite) []byte {
	var file bytes.Buffer
	escape := html.EscapeString
	file.WriteString("<result><suites>")
	for _, s := range suites {
		fmt.Fprintf(&file, "<suite><name>%s</name><cases>\n", escape(s.Name))
		for _, c := range s.Cases {
			fmt.Fprintf(&file, "<case><duration>%f</duration><className>%s</className><testName>%s</testName><skipped>%t</skipped>",
				c.Duration, escape(c.Class), escape(c.Name), c.Status == "SKIPPED")
			if c.failed() {
				fmt.Fprintf(&file, "<errorStackTrace>%s</errorStackTrace><errorDetails>%s</errorDetails><rerunFailures>%s</rerunFailures>",
					escape(c.Trace), escape(c.Message), strings.Repeat("<failure/>", len(c.Reruns)))
			} else if len(c.Flakes) > 0 {
				fmt.Fprintf(&file, "<flakyFailures><failure><message>%s</message><stackTrace>%s</stackTrace></failure></flakyFailures>",
					escape(c.Flakes[0].Message), escape(c.Flakes[0].Trace))
			}
			file.WriteString("</case>\n")
		}
		file.WriteString("</cases></suite>")
	}
	file.WriteString("</suites></result>\n")
	return file.Bytes()
}
