package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flakeboard/internal/config"
	"flakeboard/internal/dev/testenv"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// memorySink is a store with one build, which is older than all commits.
type memorySink struct {
	source.Sink
	clone   history.Clone
	commits []history.GitCommit
	notes   []string
}

func (s *memorySink) StoredClone() (history.Clone, []history.GitCommit, error) {
	return s.clone, s.commits, nil
}

func (*memorySink) BuiltRevisions() ([]string, time.Time, error) {
	return []string{"v1"}, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), nil
}

func (s *memorySink) PutClone(clone history.Clone, _ bool) error {
	s.clone = clone
	return nil
}

func (s *memorySink) PutGitCommits(commits []history.GitCommit) error {
	s.commits = append(s.commits, commits...)
	return nil
}

func (s *memorySink) Omit(omission history.Omission) { s.notes = append(s.notes, omission.Reason) }

// collectClone makes the repository "up" with three commits, runs a script that makes "clone", and collects that.
func collectClone(t *testing.T, script string) (*memorySink, error) {
	t.Helper()
	const upstream = `git init -b main up; cd up; git config uploadpack.allowFilter true
		for n in 1 2 3; do mkdir d$n; echo $n >d$n/f; git add .; git commit -m "Change $n"; done
		git tag -a -m inner inner; git tag -a -m outer v1 inner; up="file://$PWD"; cd ..; `
	testenv.Program(t, "git")
	command := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", upstream+script)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A",
		"GIT_AUTHOR_EMAIL=a@example.org", "GIT_COMMITTER_EMAIL=a@example.org")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	sink := &memorySink{}
	var settings config.Source
	settings.Clone = filepath.Join(command.Dir, "clone")
	return sink, Source{settings}.Collect(t.Context(), sink)
}

func TestClonesThatGitCanReadAreRead(t *testing.T) {
	for kind, script := range map[string]string{
		"without blobs":      `git clone --filter=blob:none --no-checkout "$up" clone`,
		"packed, detached":   `git clone up clone; cd clone; git checkout --detach; git gc`,
		"after maintenance":  `git clone up clone; cd clone; git maintenance run --task=loose-objects; git prune-packed`,
		"during a fetch":     `git clone up clone; cd clone/.git; : >refs/heads/main.lock; echo P >objects/pack/pack-$(git rev-parse @).pack`,
		"chained alternates": `git clone --shared up middle; git clone --shared middle clone`,
		"relative alternate": `git clone --shared up clone; echo ../../../up/.git/objects >clone/.git/objects/info/alternates`,
	} {
		t.Run(kind, func(t *testing.T) {
			sink, err := collectClone(t, script)
			if err != nil || len(sink.notes) > 0 || len(sink.commits) != 3 || sink.clone.Files != "d1/f\nd2/f\nd3/f" {
				t.Fatalf("got %v and %+v", err, sink)
			}
			isTaggedLast := func(c history.GitCommit) bool { return c.Revision == sink.clone.Tags["v1"] && c.Files == "d3/f" }
			if !slices.ContainsFunc(sink.commits, isTaggedLast) {
				t.Errorf("v1 is not the last commit: %+v", sink)
			}
		})
	}
}

func TestAnIncompleteCloneGetsTheRightAdvice(t *testing.T) {
	for script, want := range map[string]string{
		`git init clone`:                                                                 "the clone is empty or has no branch checked out",
		`git clone --depth=1 "$up" clone`:                                                "git fetch --shallow-since",
		`git clone --filter=tree:0 "$up" clone`:                                          "lacks the changed files",
		`git clone --filter=tree:0 --bare "$up" clone`:                                   "--filter=blob:none",
		`git -C up worktree add --detach ../clone; mv up moved`:                          "a clone that was moved or deleted",
		`mv up clone; cd clone; rm -f .git/objects/$(git rev-parse @~ | sed 's|..|&/|')`: "the clone lacks commit",
	} {
		sink, err := collectClone(t, script)
		if err != nil {
			sink.notes = append(sink.notes, err.Error())
		}
		if len(sink.notes) != 1 || !strings.Contains(sink.notes[0], want) {
			t.Errorf("%s: got %q", script, sink.notes)
		}
	}
}
