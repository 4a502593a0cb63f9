package config

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"flakeboard/internal/text/textfile"
)

const (
	maxFileSize = 1 << 20
	maxDays     = 36500
)

// Load reads and checks a site.toml. Every error is an *Error.
func Load(path string) (*Config, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{Path: path, Message: "no such file; run `flakeboard init` to start a site here, or name one with --config"}
	}
	if err != nil {
		return nil, &Error{Path: path, Message: "cannot be read: " + errors.Unwrap(err).Error()}
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, &Error{Path: path, Message: "is a folder; name the file, as in --config " + filepath.Join(path, "site.toml")}
	}
	text, err := textfile.ReadAll(file, maxFileSize)
	if err != nil {
		return nil, &Error{Path: path, Message: "cannot be read: " + err.Error()}
	}
	return Parse(path, text)
}

// Parse checks text as though it were the file at path. Every error is an *Error.
func Parse(path, text string) (*Config, error) {
	doc := &document{path: path, lines: strings.Split(text, "\n")}
	values, err := decode(text)
	if err != nil {
		return nil, doc.syntaxError(err)
	}
	config := readConfig(table{doc: doc, values: values})
	if doc.err != nil {
		return nil, doc.err
	}
	return config, nil
}

func readConfig(top table) *Config {
	top.allow(topKind)
	config := &Config{
		Path:          top.doc.path,
		Dir:           filepath.Dir(top.doc.path),
		Title:         top.text("title", "Flaky tests"),
		Store:         top.resolve(top.text("store", "history.db")),
		Output:        top.resolve(top.text("output", "public")),
		Content:       top.resolve(top.text("content", "content")),
		Theme:         readTheme(top),
		Sources:       readSources(top.tables("source")),
		Tracker:       readTracker(top.table("tracker")),
		FailureOutput: readFailureOutput(top.table("failure_output")),
	}
	if base := top.url("base_url"); base != "" {
		config.BaseURL = strings.TrimSuffix(base, "/index.html") + "/"
	}
	for _, t := range top.tables("platform") {
		config.Platforms = append(config.Platforms, readPlatform(t))
	}
	for _, t := range top.tables("issue") {
		config.Issues = append(config.Issues, readIssue(t))
	}
	checkOutput(top, config)
	return config
}

func readTracker(t table) Tracker {
	t.allow(trackerKind)
	repository := strings.TrimSuffix(strings.TrimSuffix(t.url("url"), "/new"), "/issues")
	return Tracker{URL: strings.TrimSuffix(repository, ".git"), FlakyLabels: t.texts("flaky_labels")}
}

func readIssue(t table) IssueRule {
	t.allow(issueKind)
	rule := IssueRule{
		Number: t.number("number", 0, 1, math.MaxInt32),
		Title:  t.text("title", ""),
		Link:   t.texts("link"),
		Unlink: t.texts("unlink"),
	}
	if t.has("flaky") {
		rule.Flaky = new(t.flag("flaky", false))
	}
	if (rule.Number == 0) == (rule.Title == "") {
		t.fail("title", "an [[issue]] is named by number or, if it has none, by title; give exactly one of them")
	}
	return rule
}

func readFailureOutput(t table) FailureOutput {
	t.allow(outputKind)
	output := FailureOutput{Publish: t.flag("publish", true), KeepDays: t.number("keep_days", 0, 0, maxDays)}
	for _, text := range t.texts("mask") {
		pattern, err := regexp.Compile(text)
		if err != nil {
			t.failAt("mask", text, `mask has a bad pattern (%s); use RE2 syntax, with \ before a special character that stands for itself`,
				strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
		output.Mask = append(output.Mask, pattern)
	}
	return output
}
