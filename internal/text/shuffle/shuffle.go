// Package shuffle finds the seed with which a test runner shuffled its tests.
package shuffle

import (
	"bytes"
	"regexp"
)

// runners has, for each runner, the line that gives the seed and the options that take the seed.
var runners = []struct {
	line    *regexp.Regexp
	options string
}{
	{regexp.MustCompile(`-test\.shuffle (-?\d{1,20})\b`), GoOption},
	{regexp.MustCompile(`Randomizing tests' orders with a seed of (\d{1,20})\b`), "--gtest_shuffle --gtest_random_seed="},
	{regexp.MustCompile(`Using --randomly-seed=(\d{1,20})\b`), "--randomly-seed="},
	{regexp.MustCompile(`Randomized with seed (\d{1,20})\b`), "--order rand:"},
	{regexp.MustCompile(`(?m)^Seed: {2,}(-?\d{1,20})\s*$`), "--randomize --seed="}, // Jest
}

// GoOption is the option of go test that takes the seed.
const GoOption = "-shuffle="

// Options returns the runner's options that repeat the order which a text names, such as "-shuffle=42".
// It returns "" if the text names no seed. The options need no quoting in a shell.
func Options(text []byte) string {
	// This runs on every line of a log, and most lines have none of these words.
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if !has(".shuffle ") && (!has("eed") || !has(" seed ") && !has("-randomly-seed=") && !has("Seed: ")) {
		return ""
	}
	for _, runner := range runners {
		if match := runner.line.FindSubmatch(text); match != nil {
			return runner.options + string(match[1])
		}
	}
	return ""
}
