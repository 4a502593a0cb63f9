package layout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// ErrNotProw means that a started.json or a finished.json is some other tool's.
var ErrNotProw = errors.New("it has no timestamp, so Prow did not write it")

// prowBatch is the change of a build that tests several pull requests together.
const prowBatch = "batch"

// prowRecord is a started.json or a finished.json.
type prowRecord struct {
	Timestamp float64

	Node        string
	Pull        json.RawMessage
	RepoCommit  string `json:"repo-commit"`
	RepoVersion string `json:"repo-version"`
	// Repos holds for each repository its branch and any pull requests, as "main:SHA,123:SHA".
	Repos map[string]string

	Passed *bool
	Result string
	// Revision is a branch's name in a periodic job.
	Revision string
}

// ParseProw reads Prow's started.json or, if isFinished is set, its finished.json.
func ParseProw(data []byte, isFinished bool) (Facts, error) {
	var record prowRecord
	// A field of an unexpected type is left out, and the others are still read.
	if err := json.Unmarshal(data, &record); err != nil && len(data) > 0 && !json.Valid(data) {
		return Facts{}, fmt.Errorf("%w; download the file again", err)
	}
	const lastSecond = 1e11
	if record.Timestamp <= 0 || record.Timestamp > lastSecond {
		return Facts{}, ErrNotProw
	}
	stamp := time.Unix(int64(record.Timestamp), 0).UTC()
	if isFinished {
		return Facts{End: stamp, Result: record.result(), Revision: firstHash(record.Revision)}, nil
	}
	facts := record.checkout()
	facts.Time, facts.Worker = stamp, record.Node
	return facts, nil
}

func (p *prowRecord) result() history.Result {
	switch result := strings.ToUpper(p.Result); {
	case result == "ABORTED":
		return history.ResultCancelled
	case result == "ERROR":
		return history.ResultException
	case result == "SUCCESS", result == "" && p.Passed != nil && *p.Passed:
		return history.ResultSuccess
	case result == "FAILURE", p.Passed != nil && !*p.Passed:
		return history.ResultFailure
	}
	return history.ResultUnknown
}

// checkout says what was tested. A pull request's revision is its head, as in the job's own variables.
func (p *prowRecord) checkout() Facts {
	refs := strings.Split(p.mainRefs(), ",")
	branch, base, _ := strings.Cut(refs[0], ":")
	facts := Facts{Branch: branch, Revision: firstHash(p.RepoCommit, p.RepoVersion, base)}
	facts.Change, _ = scalar(p.Pull)
	switch pulls := refs[1:]; {
	case len(pulls) > 1:
		facts.Change = prowBatch
	case len(pulls) == 1:
		number, head, _ := strings.Cut(pulls[0], ":")
		head, _, _ = strings.Cut(head, ":") // Gerrit adds the name of the ref.
		facts.Change, facts.Revision = number, cmp.Or(firstHash(head), facts.Revision)
	}
	return facts
}

// mainRefs picks the repository under test from those that were checked out. In doubt it returns nothing.
func (p *prowRecord) mainRefs() string {
	all := slices.Compact(slices.Sorted(maps.Values(p.Repos)))
	commit := firstHash(p.RepoCommit, p.RepoVersion)
	for _, mark := range []string{",", commit} {
		if i := slices.IndexFunc(all, func(refs string) bool { return mark != "" && strings.Contains(refs, mark) }); i >= 0 {
			return all[i]
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	return ""
}

func firstHash(texts ...string) string {
	if i := slices.IndexFunc(texts, hashPattern.MatchString); i >= 0 {
		return texts[i]
	}
	return ""
}

// ProwPlace reads a path whose first depth levels lead to a Prow build: logs/JOB/BUILD or pr-logs/pull/REPO/PULL/JOB/BUILD.
func ProwPlace(path []string, depth int) (place BuildPath) {
	place.Depth = depth
	if depth > 0 {
		place.Build = folderName(path[depth-1])
	}
	if depth > 1 {
		place.Builder = folderName(path[depth-2])
	}
	return place
}

// JoinProw returns what a build's started.json and finished.json say together.
func JoinProw(started, finished Facts, build string) Facts {
	facts := started.Or(finished)
	if facts.Time.IsZero() {
		facts.Time = facts.End
	}
	facts.Duration = max(facts.End.Sub(facts.Time), 0)
	if facts.Change == prowBatch {
		facts.Change += "-" + build
	}
	return facts
}
