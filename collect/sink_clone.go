package collect

import (
	"maps"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/source/git"
)

var _ git.Sink = (*sink)(nil)

func (s *sink) StoredClone() (history.Clone, []history.GitCommit, error) {
	clone, commits, err := s.store.StoredClone(s.source)
	return clone, commits, s.stopOn(err)
}

func (s *sink) BuiltRevisions() ([]string, time.Time, error) {
	revisions, oldest, err := s.store.BuiltRevisions()
	return revisions, oldest, s.stopOn(err)
}

func (s *sink) PutClone(clone history.Clone, filesAreNew bool) error {
	if s.masker.MaskName(clone.URL) != clone.URL {
		clone.URL = ""
	}
	clone.Ref = s.masker.MaskName(clone.Ref)
	maps.DeleteFunc(clone.Tags, func(tag, _ string) bool { return s.masker.MaskName(tag) != tag })
	if filesAreNew {
		files := strings.Split(clone.Files, "\n")
		for i, file := range files {
			files[i] = s.masker.MaskName(file)
		}
		clone.Files = strings.Join(files, "\n")
	}
	return s.stopOn(s.store.PutClone(s.source, &clone))
}

func (s *sink) PutGitCommits(commits []history.GitCommit) error {
	for i := range commits {
		commits[i].Commit = s.cleanCommit(commits[i].Commit)
	}
	return s.stopOn(s.store.PutGitCommits(commits))
}
