package tracker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// maxArrayDepth allows for an array of pages, as `gh api --paginate --slurp` writes.
const maxArrayDepth = 3

var (
	// jsonStart also matches after a comment or a Markdown fence, so that such a file is reported as damaged and not
	// skipped.
	jsonStart   = regexp.MustCompile(`^(?:(?://|\x60{3}).*\n)?[\[\s]*\{\s*"`)
	jsonText    = regexp.MustCompile(`(?i)"(?:title|body)"\s*:`)
	jsonContext = regexp.MustCompile(`(?i)"(?:number|labels|author|user|html_url|created_?at)"\s*:|` +
		`"title"\s*:.*"body"\s*:`)
	// jsonOfGitHub matches a reply that is empty, is an error, or is cut off before its first title.
	jsonOfGitHub = regexp.MustCompile(`^\[[\[\],\s]*\]$|` +
		`"(?:documentation_url|incomplete_results|issue_url|repository_url)"\s*:`)
)

func isJSON(head string) bool {
	if !jsonStart.MatchString(head) && strings.Trim(head, "[], \n") != "" {
		return false
	}
	return jsonText.MatchString(head) && jsonContext.MatchString(head) || jsonOfGitHub.MatchString(head)
}

func readGitHubJSON(r *parser, text string) error { return readJSON(text, r.record) }

// readJSON reads any number of values, one after another: records, or arrays of them.
func readJSON[T any](text string, visit func(*T) error) error {
	in := jsonReader[T]{visit: visit, text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	for in.next() < len(text) {
		if err := in.value(0); err != nil {
			return in.explain(err)
		}
	}
	return nil
}

type jsonReader[T any] struct {
	visit   func(*T) error
	text    string
	decoder *json.Decoder
	// start is the offset of the value that is being read.
	start int
}

// next returns the offset of the next value.
func (in *jsonReader[T]) next() int {
	return len(in.text) - len(strings.TrimLeft(in.text[in.decoder.InputOffset():], " \t\n,"))
}

func (in *jsonReader[T]) value(depth int) error {
	in.start = in.next()
	if depth == maxArrayDepth || !strings.HasPrefix(in.text[in.start:], "[") {
		var rec T
		if err := in.decoder.Decode(&rec); err != nil {
			return err
		}
		return in.visit(&rec)
	}
	if _, err := in.decoder.Token(); err != nil {
		return err
	}
	for in.decoder.More() {
		if err := in.value(depth + 1); err != nil {
			return err
		}
	}
	_, err := in.decoder.Token()
	return err
}

func (r *parser) record(rec *record) error {
	switch {
	case rec.Items != nil || rec.Issues != nil:
		for _, item := range append(rec.Items, rec.Issues...) {
			if err := r.record(&item); err != nil {
				return err
			}
		}
		return nil
	case rec.PullRequest != nil || rec.IsPullRequest || rec.PullRequestURL != "":
		return nil
	case rec.Title != "":
		issue, err := rec.issue(r.order)
		if err == nil {
			r.add(issue)
		}
		return err
	case rec.IssueURL != "":
		return r.looseComment(rec)
	case rec.Message != "":
		return fmt.Errorf("GitHub answered %.200q; export the issues again", rec.Message)
	}
	return errors.New(`a record has no "title"; export the issues again with that field`)
}

func (r *parser) looseComment(rec *record) error {
	given := cmp.Or(rec.HTMLURL, rec.IssueURL)
	address := pageAddress(given)
	if numberIn(address) == 0 {
		return fmt.Errorf("%.200q is not the address of an issue; export the comments again", given)
	}
	times := dateReader{order: r.order}
	r.comment(reference{url: address}, rec.read(&times))
	return times.err
}

func (in *jsonReader[T]) explain(err error) error {
	const remedy = "export the issues again"
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the JSON is cut off; %s", lineAt(in.text, len(in.text)-1), remedy)
	case isSyntax:
		err = fmt.Errorf("the record that starts here is not valid JSON (%w); %s", syntax, remedy)
	case isMistyped:
		field := cmp.Or(strings.ReplaceAll(mistyped.Field, "post.", ""), "a record")
		err = fmt.Errorf("%s cannot be a JSON %s; %s", field, mistyped.Value, remedy)
	}
	return fmt.Errorf("line %d: %w", lineAt(in.text, in.start), err)
}
