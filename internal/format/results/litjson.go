package results

import (
	"bytes"
	"encoding/json"
	"time"
)

// litJSONTest is one of the tests in the report of `lit -o`.
type litJSONTest struct {
	Name    string  `json:"name"`
	Code    string  `json:"code"`
	Output  string  `json:"output"`
	Elapsed float64 `json:"elapsed"`
}

func isLitJSON(head []byte) bool {
	first := head[:min(len(head), 512)]
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(first, []byte(`"tests"`)) &&
		(bytes.Contains(first, []byte(`"__version__"`)) ||
			bytes.Contains(head, []byte(`"code"`)) && bytes.Contains(head, []byte(" :: ")))
}

func readLitJSON(file *fileParser) {
	r := file.newRun("lit-json")
	file.noteJSONError(r.readLitReport(newJSONDecoder(file.in)), "lit")
	r.mayHaveStopped = true // The report is sorted, and leaves out what --max-failures skipped.
	r.finishReport()
}

func (r *run) readLitReport(decoder *json.Decoder) error {
	return eachMember(decoder, func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "tests" {
			return eachMember(decoder, func() error { return r.readLitTest(decoder) })
		}
		var value json.RawMessage
		if err = decoder.Decode(&value); key == "elapsed" {
			r.file.Duration = seconds(value).Round(time.Millisecond)
		}
		return err
	})
}

func (r *run) readLitTest(decoder *json.Decoder) error {
	var test litJSONTest
	if err := decoder.Decode(&test); err != nil {
		return err
	}
	name, outcome := []byte(test.Name), litOutcomeOf([]byte(test.Code))
	var output excerpt
	if outcome.isFailure() {
		output.add([]byte(test.Output))
	}
	if _, isShard := failedBinary(name); isShard {
		if outcome.isFailure() {
			r.problem(shardProblem(name))
		}
		name = shardTestName(name, &output)
	}
	id := r.id(name)
	r.record(id, outcome, &output)
	r.took(id, time.Duration(min(test.Elapsed, maxSeconds)*float64(time.Second)))
	return nil
}
