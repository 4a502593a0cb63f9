package results

import (
	"cmp"
	"regexp"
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

	// A report of Allure 2 has these.
	UID                        string
	Time                       span
	StatusMessage, StatusTrace looseText
	Extra                      struct{ Retries []allureRetry }

	// A report of Allure 3 has this, and the times of a result.
	Error allureDetails
}

type allurePair struct {
	Name, Value looseText
	Excluded    bool
	Mode        string
}

type allureDetails struct{ Message, Trace looseText }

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
	hasID := keys["uuid"] || keys["uid"]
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
	if result.UUID == "" && result.UID != "" {
		format = allureReportFormat
	}
	file.finishAllure(format, result.attempts(file))
}

func (a *allureResult) attempts(file *fileParser) []allureAttempt {
	times := cmp.Or(a.span, a.Time)
	details := cmp.Or(a.StatusDetails, a.Error, allureDetails{a.StatusMessage, a.StatusTrace})
	last := allureAttempt{id: cmp.Or(string(a.UUID), a.UID), attempt: attempt{
		name: a.testName(), details: a.parameters(), outcome: statusOutcome(a.Status),
		start: unixTime(times.Start), duration: times.length(),
	}}
	last.output = file.failureText(last.outcome, string(details.Message), string(details.Trace))
	// Some adapters give one historyId to tests of different suites, or with different parameters.
	if a.HistoryID != "" {
		last.identity = last.name + "\n" + string(a.HistoryID)
		if a.UID == "" {
			last.identity += "\n" + listDetails(last.details)
		}
	}
	if len(last.details) == 0 {
		last.details["in"] = sourcePosition.ReplaceAllString(string(a.FullName), "")
	}
	attempts := []allureAttempt{last}
	for _, retry := range a.Extra.Retries {
		earlier := last
		earlier.id, earlier.isSummary, earlier.outcome = retry.UID, true, statusOutcome(retry.Status)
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

// parameters leaves out those that are secret, and those that are no part of the test's identity.
func (a *allureResult) parameters() map[string]string {
	parameters := map[string]string{}
	for _, p := range a.Parameters {
		isSecret := strings.EqualFold(p.Mode, "masked") || strings.EqualFold(p.Mode, "hidden")
		if !p.Excluded && !isSecret && !retryParameter.MatchString(string(p.Name)) {
			parameters[string(p.Name)] = string(p.Value)
		}
	}
	return parameters
}
