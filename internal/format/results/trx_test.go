package results_test

import "testing"

func trxReport(results, message string) string {
	if message != "" {
		message = `<RunInfo outcome="Error"><Text>` + message + `</Text></RunInfo>`
	}
	return `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>` + results +
		`</Results><ResultSummary outcome="Failed">` + message + `</ResultSummary></TestRun>`
}

func TestTRXDataRows(t *testing.T) {
	rows := func(second string) string {
		return trxReport(`<UnitTestResult testName="Rate" outcome="Failed"><InnerResults>`+
			`<UnitTestResult testName="Rate (1)" outcome="Passed"/><UnitTestResult `+second+`/></InnerResults></UnitTestResult>`, "")
	}
	checkExamples(t, []example{
		{"a row fails", rows(`testName="Rate (2)" outcome="Failed"`), "trx named {2 1 0 0}; fail Rate (2)"},
		{"a row has no name of its own", rows(`testName="Rate" outcome="Failed"`), "trx named {2 1 0 0}; fail Rate (Data Row 1)"},
		{"only the parent fails", rows(`testName="Rate (2)" outcome="Passed"`), "trx named {3 1 0 0}; fail Rate"},
	})
}

func TestTRXExitMessage(t *testing.T) {
	for _, c := range []struct {
		outcome, code string
		isProblem     bool
	}{{"Failed", "2", false}, {"Failed", "7", true}, {"Passed", "2", true}} {
		report := trxReport(`<UnitTestResult testName="a" outcome="`+c.outcome+`"/>`, "Exit code indicates failure: '"+c.code+"'. Please refer")
		if got := problemsOf(report); (got != "") != c.isProblem {
			t.Errorf("%+v: %q", c, got)
		}
	}
}
