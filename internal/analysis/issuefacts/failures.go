package issuefacts

import (
	"slices"
	"strings"

	"flakeboard/internal/analysis/signature"
	"flakeboard/internal/analysis/testname"
	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// maxFailures bounds the pasted failures of one issue.
const maxFailures = 20

var (
	crashMarks = []string{"Stack dump:", "Exception Code:", "Segmentation fault", "PLEASE submit a bug report",
		"UNREACHABLE executed", "panic: ", "Fatal Python error"}
	failureMarks = []string{"Assertion", "Sanitizer: ", "LLVM ERROR", "expected string not found", "Traceback (most",
		": Failure", "Exception", "failed with exit status"}
)

// failures reads pasted output as a log would be read, so that it gets the same signature.
func (t *text) failures(tests []Mention) []PastedFailure {
	var found []PastedFailure
	var reader *results.Reader
	for _, p := range t.pastes {
		if len(found) >= maxFailures {
			break
		}
		output := strings.TrimSpace(strings.Join(p.lines, "\n"))
		before := len(found)
		if p.showsResult() {
			if reader == nil {
				reader = results.NewReader()
			}
			found = append(found, loggedFailures(reader, output)...)
		}
		if len(found) == before {
			found = append(found, bareFailure(output, tests)...)
		}
	}
	return found[:min(len(found), maxFailures)]
}

func loggedFailures(reader *results.Reader, log string) []PastedFailure {
	file, _ := reader.Read(strings.NewReader(log + "\n")) // A paste is nearly always cut off, which is no fault.
	var found []PastedFailure
	for _, step := range file.Steps {
		for _, f := range step.Failures[:min(len(step.Failures), maxFailures)] {
			if signed := signature.Of(f.Test, f.Kind, f.Output); f.Output != "" {
				found = append(found, PastedFailure{Test: f.Test, Kind: f.Kind, Output: f.Output, Signature: signed})
			}
		}
	}
	return found
}

// bareFailure reads output without a result line. Its test is the only one of the that it mentions.
func bareFailure(output string, tests []Mention) []PastedFailure {
	if len(output) > history.MaxOutput {
		half := history.MaxOutput/2 - 4
		output = strings.ToValidUTF8(output[:half]+"\n…\n"+output[len(output)-half:], "")
	}
	failure := PastedFailure{Output: output}
	if plain.ContainsAny(output, crashMarks...) {
		failure.Kind = history.KindCrash
	} else if !plain.ContainsAny(output, failureMarks...) {
		return nil
	}
	if failure.Signature = signature.Of("", failure.Kind, output); failure.Signature.Blank {
		return nil
	}
	isAbsent := func(test string) bool { return !strings.Contains(output, testname.Short(test)) }
	if mentioned := slices.DeleteFunc(Names(tests), isAbsent); len(mentioned) == 1 {
		failure.Test = mentioned[0]
	}
	return []PastedFailure{failure}
}

// shareOutputs points each output into the post that has the same text, so that it is in memory only once.
func shareOutputs(failures []PastedFailure, posts []history.Post) {
	for i := range failures {
		output := &failures[i].Output
		for _, post := range posts {
			if at := strings.Index(post.Text, *output); at >= 0 {
				*output = post.Text[at : at+len(*output)]
				break
			}
		}
	}
}
