package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"flakeboard/internal/source/sample"
)

// unknownFailure is check's exit code for a run that it stops.
const unknownFailure = 4

func (b *bench) checkCommand(year string, farm *sample.Farm) []string {
	return []string{b.binary, "check", filepath.Join(year, freshLog), "--builder", farm.Builders()[freshBuilder].Name, "--format", "json"}
}

// measureCheck runs check in a folder where build has just saved the index.
func (b *bench) measureCheck(what, dir, year string, farm *sample.Farm, render usage) {
	checked := b.run(dir, b.checkCommand(year, farm), unknownFailure)
	note("%s: %v", what, checked)
	b.judgeYear(atLeast, "render's CPU, against "+what, "%.0f×", ratio(render.CPU, checked.CPU), 100)
}

// compareAnswers changes site.toml, so that check ignores the saved index and analyses the history again.
func (b *bench) compareAnswers(dir, year string, farm *sample.Farm, keys string) {
	command := b.checkCommand(year, farm)
	prepared := answerOf(dir, command)
	writeConfig(dir, keys+"\n# changed")
	judge("check's answers", fmt.Sprint(bytes.Count(prepared, []byte(`"answer"`)), " failures"),
		"the same without the saved index", bytes.Equal(prepared, answerOf(dir, command)))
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
