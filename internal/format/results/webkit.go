package results

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/textfile"
)

// webKitWrapper makes a script of full_results.json.
const webKitWrapper = "ADD_RESULTS("

// webKitReader reads the results of WebKit's layout tests: a tree of folders, whose leaves are the tests.
type webKitReader struct {
	*run
	decoder *json.Decoder
	// passes counts the leaves that passed, and regressions those that failed.
	passes, regressions, skips int
}

// webKitFields are the plain values of a leaf, or of the whole report.
type webKitFields map[string]json.Token

func (f webKitFields) text(key string) string {
	text, _ := f[key].(string)
	return text
}

func (f webKitFields) number(key string) int {
	number, _ := f[key].(float64)
	return int(min(max(number, 0), maxSeconds))
}

func isWebKit(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	return hasAnyPrefix(head, webKitWrapper+"{") || hasAnyPrefix(head, "{") && has(`"tests"`) &&
		(has(`"num_regressions"`) || has(`"report":"REGRESSION"`) || has(`"report":"FLAKY"`))
}

func readWebKit(file *fileParser) {
	file.in.take(bytes.IndexByte(file.in.window, '{'))
	r := &webKitReader{run: file.newRun("webkit-json"), decoder: newJSONDecoder(file.in)}
	totals := webKitFields{}
	_, err := r.decoder.Token()
	if err == nil {
		totals, err = r.readObject(nil)
	}
	if file.noteJSONError(err, "WebKit"); file.damage != nil {
		r.finish(history.Incomplete)
		return
	}
	if totals["interrupted"] == true {
		r.cutShort("the layout tests were interrupted")
	}
	if totals.number("num_regressions") > r.regressions {
		r.problem("the report counts regressions that it does not name")
	}
	// Tests that passed or were skipped as expected are usually left out.
	passes, skips := max(0, totals.number("num_passes")-r.passes), max(0, totals.number("skipped")-r.skips)
	coverage := history.Named
	if passes > 0 {
		coverage = history.Assumed
	}
	step := r.step(coverage)
	step.Counts.Tests += count32(passes + skips)
	step.Counts.Skipped += count32(skips)
	file.add(step)
}

// readObject reads an object or a list whose first token has been taken, and each test in it.
func (r *webKitReader) readObject(path []string) (webKitFields, error) {
	if len(path) > maxNesting {
		r.file.in.refuse(textfile.Exceeds("the JSON is nested more than %d deep", maxNesting))
		return nil, r.file.in.failure()
	}
	fields := webKitFields{}
	for r.decoder.More() {
		key, err := r.decoder.Token()
		if err != nil {
			return nil, err
		}
		name, _ := key.(string)
		value, err := r.decoder.Token()
		switch {
		case value == json.Delim('{'):
			_, err = r.readObject(append(path, name))
		case value == json.Delim('['):
			err = skipRest(r.decoder)
		case len(fields) < 100:
			fields[name] = value
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := r.decoder.Token()
	if err == nil && len(path) > 1 && path[0] == "tests" && fields.text("actual") != "" {
		r.recordTest(r.id([]byte(strings.Join(path[1:], "/"))), fields)
	}
	return fields, err
}

// skipRest moves past the end of the list that is open.
func skipRest(decoder *json.Decoder) error {
	for decoder.More() {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

// recordTest takes a leaf, whose "actual" has a word for each attempt.
func (r *webKitReader) recordTest(test testID, fields webKitFields) {
	attempts := strings.Fields(fields.text("actual"))
	if len(attempts) == 0 {
		return
	}
	expected := append(strings.Fields(fields.text("expected")), "PASS", "SKIP", "MISSING")
	if slices.Contains(expected, "FAIL") {
		expected = append(expected, "TEXT", "IMAGE", "IMAGE+TEXT", "AUDIO")
	}
	first, last := attempts[0], attempts[len(attempts)-1]
	switch report := fields.text("report"); {
	case report == "REGRESSION" || report == "FLAKY" && first != "PASS" || !slices.Contains(expected, first):
		kind := map[string]history.Kind{"CRASH": history.KindCrash, "TIMEOUT": history.KindTimeout}[first]
		r.fail(test, kind, &excerpt{text: []byte("expected " + fields.text("expected") + ", got " + first)})
		if report != "REGRESSION" && len(attempts) > 1 && slices.Contains(expected, last) {
			r.pass(test)
		} else {
			r.regressions++
		}
	case first == "PASS":
		r.pass(test)
		r.passes++
	case first == "SKIP":
		r.skip(test)
		r.skips++
	default:
		r.noteInconclusive(test)
	}
	r.took(test, time.Duration(fields.number("time"))*time.Millisecond)
}
