package github

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"
)

// artifact is an artifact and the jobs that may have uploaded it, which the API does not tell.
type artifact struct {
	id      int64
	name    string
	size    int64
	expired bool
	created time.Time
	// candidates are the likeliest first. certain means that no other job can have uploaded it.
	candidates []candidate
	certain    bool
	// owner is the job that uploaded it, or nil. It is a guess until the logs have been asked.
	owner *job
	asked bool
	// doubt is set if no log names the uploader, and some log could not be fetched.
	doubt error
}

func (a *artifact) mayBeFrom(j *job) bool {
	return a.owner == j || slices.ContainsFunc(a.candidates, func(c candidate) bool { return c.job == j })
}

type candidate struct {
	*job
	// These count the words that the artifact's name shares with the job: specific ones such as "windows" in its name,
	// others in its labels, and vague ones such as "test".
	specific, inLabels, vague int
	// whole means that the artifact's name has every word of the job's; unshared counts those that it lacks.
	whole    bool
	unshared int
	// running means that the job ran when the artifact was created.
	running bool
}

func byName(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.specific, a.specific), trueFirst(a.whole, b.whole), cmp.Compare(b.inLabels, a.inLabels))
}

func byAllSigns(a, b candidate) int {
	return cmp.Or(byName(a, b), trueFirst(a.running, b.running), cmp.Compare(b.vague, a.vague),
		trueFirst(a.uploads, b.uploads), cmp.Compare(min(a.specific, 1)*a.unshared, min(b.specific, 1)*b.unshared))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

var attemptInName = regexp.MustCompile(`(?i)[-_. ]*attempt[-_. ]?(\d+)`)

// newArtifact ranks the jobs of each builder, of the attempt that the artifact's name or time points to.
func newArtifact(listed *api.Artifact, builders [][]*job) *artifact {
	a := &artifact{
		id: listed.GetID(), name: listed.GetName(), size: listed.GetSizeInBytes(), expired: listed.GetExpired(),
		created: listed.GetCreatedAt().UTC(),
	}
	namedAttempt := 0
	if match := attemptInName.FindStringSubmatch(a.name); match != nil {
		namedAttempt, _ = strconv.Atoi(match[1])
		a.name = strings.Replace(a.name, match[0], "", 1)
	}
	words := wordsOf(a.name)
	for _, jobs := range builders {
		attempt := a.attemptAmong(jobs, namedAttempt)
		for _, j := range jobs {
			if j.attempt == attempt {
				a.candidates = append(a.candidates, a.compare(j, words))
			}
		}
	}
	// Logs are asked in this order, and a job uploads its results near its end.
	slices.SortStableFunc(a.candidates, func(x, y candidate) int {
		return cmp.Or(byAllSigns(x, y), cmp.Compare(x.end.Sub(a.created).Abs(), y.end.Sub(a.created).Abs()))
	})
	a.certain = a.isCertain()
	a.owner = a.guess()
	return a
}

// attemptAmong returns a builder's last attempt that had begun when the artifact was made, or else its first.
func (a *artifact) attemptAmong(jobs []*job, named int) int {
	for _, j := range slices.Backward(jobs) {
		if named > 0 && j.attempt <= named || named == 0 && (a.created.IsZero() || !j.start.After(a.created)) {
			return j.attempt
		}
	}
	return jobs[0].attempt
}

func (a *artifact) compare(j *job, words []string) candidate {
	const clockSlack = 5 * time.Second
	c := candidate{job: j, whole: true}
	c.running = !a.created.Before(j.start) && !a.created.After(j.end.Add(clockSlack))
	for _, word := range wordsOf(j.name) {
		switch {
		case !slices.Contains(words, word):
			c.unshared++
		case isVague(word):
			c.vague++
		default:
			c.specific++
		}
		// A lone digit may as well be an index or an attempt.
		c.whole = c.whole && c.unshared == 0 && len(word) > 1
	}
	if slices.Contains(words, strconv.FormatInt(j.id, 10)) {
		c.specific += len(words)
	}
	for _, word := range wordsOf(strings.Join(j.labels, " ")) {
		if slices.Contains(words, word) && !isVague(word) {
			c.inLabels++
		}
	}
	return c
}

// isCertain holds if the likeliest job was the only job running. A name is never proof: "e2e" may upload "test-results".
func (a *artifact) isCertain() bool {
	if len(a.candidates) < 2 {
		return len(a.candidates) == 1
	}
	return a.candidates[0].running && !slices.ContainsFunc(a.candidates[1:], func(c candidate) bool { return c.running })
}

// guess returns the likeliest job, or nil if two are as likely.
func (a *artifact) guess() *job {
	if len(a.candidates) == 0 || len(a.candidates) > 1 && byAllSigns(a.candidates[0], a.candidates[1]) == 0 {
		return nil
	}
	return a.candidates[0].job
}

// word keeps a version such as 3.12 whole, and parts it from the letters before it.
var word = regexp.MustCompile(`\pL+(?:\d+\pL+)*|\d+(?:\.\d+)*`)

// wordsOf returns each word of a name once, in one spelling.
func wordsOf(name string) []string {
	words := word.FindAllString(strings.ToLower(name), -1)
	for i, word := range words {
		switch word {
		case "ubuntu":
			words[i] = "linux"
		case "win":
			words[i] = "windows"
		case "mac", "osx", "darwin":
			words[i] = "macos"
		case "tests":
			words[i] = "test"
		case "latest":
			words[i] = ""
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}

// isVague knows the words that any job's artifact may have in its name.
func isVague(word string) bool {
	return len(word) == 1 || slices.Contains(strings.Fields(
		"test result results report reports junit xml log logs output build ci run job artifact artifacts"), word)
}
