package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// ctrfAttempt is the last attempt at a test, or one of its retryAttempts.
type ctrfAttempt struct {
	Status         string
	Duration       float64
	Message, Trace looseText
}

// ctrfTest is one test in the Common Test Report Format.
type ctrfTest struct {
	ctrfAttempt
	Name, Suite, FilePath, Browser, Device looseText
	Parameters                             json.RawMessage
	Retries                                float64
	Flaky                                  *bool
	RetryAttempts                          []ctrfAttempt
}

type ctrfReader struct {
	*run
	decoder *json.Decoder
	tests   [][]attempt
	summary struct {
		span
		Failed float64
	}
}

func isCTRF(head []byte) bool {
	if !bytes.Contains(head, []byte(`"results"`)) {
		return false
	}
	keys, _ := jsonKeys(head)
	return keys["reportFormat"] && bytes.Contains(head, []byte(`"CTRF"`)) ||
		keys["results.tool"] && (keys["results.summary"] || keys["results.tests"])
}

func readCTRF(file *fileParser) {
	r := &ctrfReader{run: file.newRun("ctrf"), decoder: newJSONDecoder(file.in)}
	file.noteJSONError(eachKey(r.decoder, func(key string) error {
		if key == "results" {
			return eachKey(r.decoder, r.readPart)
		}
		return skipValue(r.decoder)
	}), "a CTRF reporter")
	shortenFilePaths(r.tests)
	r.recordTests(r.tests)
	if r.summary.Failed > float64(len(r.failures)) {
		file.damaged("the summary counts more failed tests than the report lists")
	}
	if file.Start = unixTime(r.summary.Start); !file.Start.IsZero() {
		file.Duration = max(unixTime(r.summary.Stop).Sub(file.Start), 0)
	}
	r.finishReport()
}

var absolutePath = regexp.MustCompile(`^(?:[A-Za-z]:)?/`)

// shortenFilePaths removes the folders that are common to the absolute paths of the tests with one name.
// A path may become part of a test's name, and the checkout's folder differs between machines.
func shortenFilePaths(tests [][]attempt) {
	common := map[string]string{}
	for _, attempts := range tests {
		name, file := attempts[0].name, attempts[0].details["file"]
		if !absolutePath.MatchString(file) {
			continue
		}
		folder := cmp.Or(common[name], file[:strings.LastIndexByte(file, '/')+1])
		for !strings.HasPrefix(file, folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
		common[name] = folder
	}
	for _, attempts := range tests {
		attempts[0].details["file"] = strings.TrimPrefix(attempts[0].details["file"], common[attempts[0].name])
	}
}

func (r *ctrfReader) readPart(key string) error {
	switch key {
	case "tests":
		return eachMember(r.decoder, r.readTest)
	case "summary":
		return r.decoder.Decode(&r.summary)
	case "environment":
		var environment struct{ Commit looseText }
		err := r.decoder.Decode(&environment)
		r.file.Revision = string(environment.Commit)
		return err
	}
	return skipValue(r.decoder)
}

func (r *ctrfReader) readTest() error {
	var test ctrfTest
	if err := r.decoder.Decode(&test); err != nil {
		return err
	}
	if len(r.tests) == maxTests {
		r.file.refuseTests()
	}
	var attempts []attempt
	for _, try := range test.attempts() {
		result := statusOutcome(try.Status)
		attempts = append(attempts, attempt{
			outcome: result, duration: millisecondsOf(try.Duration),
			output: r.file.failureText(result, string(try.Message), string(try.Trace)),
		})
	}
	attempts[0].name, attempts[0].details = joinNames(string(test.Suite), string(test.Name)), test.details()
	r.tests = append(r.tests, attempts)
	return nil
}

// attempts makes up the failed attempt of a test that is only said to be flaky, or to have passed after retries.
func (t *ctrfTest) attempts() []ctrfAttempt {
	isFlaky := t.Retries > 0 && len(t.RetryAttempts) == 0
	if t.Flaky != nil {
		isFlaky = *t.Flaky
	}
	hasFailed := slices.ContainsFunc(t.RetryAttempts, func(a ctrfAttempt) bool { return statusOutcome(a.Status).isFailure() })
	if isFlaky && !hasFailed && statusOutcome(t.Status) == passedOutcome {
		return []ctrfAttempt{{Status: "failed", Message: t.Message, Trace: t.Trace}, t.ctrfAttempt}
	}
	return append(t.RetryAttempts, t.ctrfAttempt)
}

func (t *ctrfTest) details() map[string]string {
	file := strings.ReplaceAll(string(t.FilePath), `\`, "/")
	details := map[string]string{"file": file, "browser": string(t.Browser), "device": string(t.Device)}
	var parameters map[string]looseText
	_ = json.Unmarshal(t.Parameters, &parameters) // Parameters in another form cannot name a test.
	for key, value := range parameters {
		details[key] = string(value)
	}
	return details
}
