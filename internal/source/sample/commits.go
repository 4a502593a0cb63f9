package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
)

// Commits returns the main line, oldest first.
func (f *Farm) Commits() []history.Commit {
	commits := make([]history.Commit, len(f.commits))
	for i, at := range f.commits {
		r := f.random(forSubjects, i)
		id := r.IntN(len(f.tests.all))
		t, topic := f.tests.all[id], pick(r, topics)
		commits[i] = history.Commit{
			Revision: f.revision(i), Position: int64(i + 1), Time: time.Unix(at, 0).UTC(),
			Subject: fmt.Sprintf("[%s] %s the %s of each %s",
				t.suite.name, capital(pick(r, verbs)), topic, pick(r, topics)),
			Files: strings.ToLower(t.suite.name) + "/lib/" + capital(topic) + pick(r, roles) + ".cpp",
		}
		if id >= len(scenarioTests) && r.IntN(3) == 0 {
			commits[i].Files += "\n" + t.source()
		}
	}
	for _, planted := range f.scenario {
		for _, p := range planted.phases {
			if i := f.firstCommitFrom(p.from); p.subject != "" && len(planted.tests) > 0 && 0 < i && i < len(commits) {
				commits[i].Subject, commits[i].Files = p.subject, f.tests.all[planted.tests[0]].source()
			}
		}
	}
	return commits
}

func (f *Farm) firstCommitFrom(moment int64) int {
	commit, _ := slices.BinarySearch(f.commits, moment)
	return commit
}
