package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"flakeboard/internal/source/sample"
)

// unknownFailure is check's exit code for a run that it stops.
const unknownFailure = 4

// checkYear collects into a copy of the year's store, which prepares it for check.
func (b *bench) checkYear(dir, year string, farm *sample.Farm, render usage) {
	builder := farm.Builders()[freshBuilder].Name
	log := filepath.Join(year, freshLog)
	newest := filepath.Join(dir, resultsFolder, builder, "newest", "lit.log")
	copyFile(filepath.Join(year, storeFile), filepath.Join(dir, storeFile))
	copyFile(log, newest)
	check(os.Chtimes(newest, sample.Now(), sample.Now()))
	command := []string{b.binary, "check", log, "--builder", builder, "--format", "json"}
	measure := func(what string) {
		checked := b.run(dir, command, unknownFailure)
		note("%s: %v", what, checked)
		b.judgeYear(atLeast, "render's CPU, against "+what, "%.0f×", ratio(render.CPU, checked.CPU), 100)
	}

	writeConfig(dir, yearKeys)
	note("collect, one new build: %v", b.flakeboard(dir, "collect"))
	note("collect, nothing new: %v", b.flakeboard(dir, "collect"))
	measure("check")

	keys := yearKeys + "\n[[source]]\ntype = 'issues'\npaths = ['issues.json']"
	writeConfig(dir, keys)
	writeFile(filepath.Join(dir, "issues.json"), issuesAbout(farm, 10_000))
	note("collect, 10,000 new issues: %v", b.flakeboard(dir, "collect"))
	measure("check with issues")

	// After a change to site.toml, check judges the whole history as render does.
	prepared := answerOf(dir, command)
	writeConfig(dir, keys+"\n# changed")
	judge("check's answers", fmt.Sprint(bytes.Count(prepared, []byte(`"answer"`)), " failures"),
		"the same as from the site's verdicts", bytes.Equal(prepared, answerOf(dir, command)))
}

func answerOf(dir string, args []string) []byte {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = dir
	answer, err := command.Output()
	if command.ProcessState.ExitCode() != unknownFailure {
		check(err)
	}
	return answer
}

// issuesAbout gives an export of issues from all through the year. Each names another test, and quotes its output.
func issuesAbout(farm *sample.Farm, count int) string {
	type issue struct {
		Number    int       `json:"number"`
		Title     string    `json:"title"`
		Body      string    `json:"body"`
		State     string    `json:"state"`
		CreatedAt time.Time `json:"createdAt"`
	}
	var issues []issue
	named := map[string]bool{}
	for build := range farm.Builds() {
		for _, step := range build.Steps {
			for _, f := range step.Failures {
				if named[f.Test] {
					continue
				}
				named[f.Test] = true
				issues = append(issues, issue{
					Number: len(issues) + 1, Title: f.Test + " is flaky", State: "OPEN",
					Body:      "It fails now and then on " + build.Builder + ":\n\n```\n" + f.Output + "```",
					CreatedAt: sample.Now().AddDate(0, 0, -len(issues)%365),
				})
			}
		}
		if len(issues) >= count {
			break
		}
	}
	return string(must(json.Marshal(issues[:min(count, len(issues))])))
}
