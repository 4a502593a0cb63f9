package results

import (
	"cmp"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
)

// The formats of Allure. A generated report has a format of its own, since it repeats the results.
const (
	allureFormat       = "allure"
	allureReportFormat = "allure-report"
)

// allureResult is one attempt at a test: a *-result.json, or a test's file in a generated report.
type allureResult struct {
	Name, FullName, HistoryID looseText
	Status                    string
	Labels, Parameters        []allurePair

	// A result has these fields.
	UUID looseText
	span
	StatusDetails allureDetails

	// A report of Allure 2 has these. Recent versions leave out the historyId.
	UID                        string
	Time                       span
	StatusMessage, StatusTrace looseText
	Extra                      struct{ Retries []allureRetry }

	// A report of Allure 3 has these, and the times of a result.
	ID, Environment looseText
	Error           allureDetails
	TestCase        struct{ ExternalID looseText }
}

type allurePair struct {
	Name, Value looseText
	Excluded    bool
	// A result marks a secret with Mode. A report of Allure 3 marks it with Masked or Hidden.
	Mode           string
	Masked, Hidden bool
}

type allureDetails struct{ Message, Trace looseText }

func (d allureDetails) traceSum() uint32 { return crc32.ChecksumIEEE([]byte(d.Trace)) }

// allureRetry is an earlier attempt. It usually has a file of its own too, which holds more.
type allureRetry struct {
	UID, Status   string
	StatusDetails looseText
	Time          span
}

var (
	// retryParameter matches the parameters by which adapters number attempts. A report no longer marks them as excluded.
	retryParameter = regexp.MustCompile(`(?i)^(?:retry|attempt)`)
	// sourcePosition ends a full name such as "login.spec.ts:45:7", and changes whenever the file is edited.
	sourcePosition = regexp.MustCompile(`:\d+(?::\d+)?$`)
)

func isAllure(head []byte) bool {
	keys, isWhole := jsonKeys(head)
	hasID := keys["uuid"] || keys["uid"] || keys["id"] && keys["isRetry"]
	switch {
	case keys["children"] || keys["tests"]:
		return false
	case keys["historyId"]:
		return hasID || keys["status"]
	case hasID:
		return keys["status"] && (keys["labels"] || keys["fullName"] || keys["stop"] || keys["time.stop"])
	}
	// Some adapters write the ids last, after a long trace or many steps.
	return !isWhole && keys["status"] && (keys["statusDetails"] || keys["name"] && keys["steps"])
}

func readAllure(file *fileParser) {
	var result allureResult
	if err := newJSONDecoder(file.in).Decode(&result); err != nil {
		file.noteJSONError(err, "Allure")
		return
	}
	format := allureFormat
	if result.UUID == "" && (result.UID != "" || result.ID != "") {
		format = allureReportFormat
	}
	file.finishAllure(&Allure{format: format, attempts: result.attempts(file)})
}

func (a *allureResult) attempts(file *fileParser) []allureAttempt {
	times := cmp.Or(a.span, a.Time)
	details := cmp.Or(a.StatusDetails, a.Error, allureDetails{a.StatusMessage, a.StatusTrace})
	last := allureAttempt{id: cmp.Or(string(a.UUID), a.UID, string(a.ID)), retry: a.retryNumber(), attempt: attempt{
		name: a.testName(), details: a.parameters(), outcome: statusOutcome(a.Status),
		start: unixTime(times.Start), duration: times.length(),
	}}
	last.output = file.failureText(last.outcome, string(details.Message), string(details.Trace))
	if last.outcome.isFailure() && details.Trace != "" {
		last.traceSum = details.traceSum()
	}
	if len(last.details) == 0 {
		last.details["in"] = sourcePosition.ReplaceAllString(string(a.FullName), "")
	}
	if a.Environment != "" && a.Environment != "default" {
		last.details["environment"] = string(a.Environment)
	}
	// Some adapters give one historyId to tests of different suites, or with different parameters.
	switch {
	case a.UID != "":
		// The parameters of an Allure 2 report include those that change with each attempt.
		last.identity = last.name + "\n" + cmp.Or(string(a.HistoryID), a.UID)
	case a.HistoryID != "":
		last.identity = last.description() + "\n" + string(a.HistoryID)
	}
	last.isUnfinished = a.FullName != "" && times.Start != 0 && a.lacksEndAndID(times)
	attempts := []allureAttempt{last}
	for _, retry := range a.Extra.Retries {
		earlier := last
		earlier.id, earlier.isSummary, earlier.retry, earlier.outcome = retry.UID, true, 0, statusOutcome(retry.Status)
		earlier.start, earlier.duration = unixTime(retry.Time.Start), retry.Time.length()
		earlier.output = file.failureText(earlier.outcome, string(retry.StatusDetails), "")
		attempts = append(attempts, earlier)
	}
	return attempts
}

// testName is the test's place in Allure's tree of suites, such as "chromium > cart.spec.ts > adds an item".
func (a *allureResult) testName() string {
	labels := map[looseText]string{}
	for _, label := range a.Labels {
		labels[label.Name] = cmp.Or(labels[label.Name], string(label.Value))
	}
	name, fullName := string(a.Name), sourcePosition.ReplaceAllString(string(a.FullName), "")
	if suites := joinNames(labels["parentSuite"], labels["suite"], labels["subSuite"]); suites != "" {
		return joinNames(suites, cmp.Or(name, fullName))
	}
	if strings.HasSuffix(fullName, name) {
		return fullName
	}
	return joinNames(cmp.Or(fullName, labels["testClass"], labels["feature"]), name)
}

// lacksEndAndID reports whether the adapter gave the attempt no end and no id. Allure 3 fills in both for its report.
func (a *allureResult) lacksEndAndID(times span) bool {
	if a.ID != "" {
		return times.Stop == times.Start && a.TestCase.ExternalID == "" && len(a.Parameters) == 0
	}
	return times.Stop == 0 && a.HistoryID == ""
}

// retryNumber is 0 if the adapter does not number the attempts.
func (a *allureResult) retryNumber() int {
	for _, p := range a.Parameters {
		if number, err := strconv.Atoi(string(p.Value)); err == nil && retryParameter.MatchString(string(p.Name)) {
			return number
		}
	}
	return 0
}

// parameters leaves out those that are secret, and those that are no part of the test's identity.
func (a *allureResult) parameters() map[string]string {
	parameters := map[string]string{}
	for _, p := range a.Parameters {
		isSecret := p.Masked || p.Hidden || strings.EqualFold(p.Mode, "masked") || strings.EqualFold(p.Mode, "hidden")
		if !p.Excluded && !isSecret && !retryParameter.MatchString(string(p.Name)) {
			parameters[string(p.Name)] = string(p.Value)
		}
	}
	return parameters
}
