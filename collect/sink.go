package collect

import (
	"cmp"
	"strings"

	"flakeboard/internal/analysis/prepare"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/store"
	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/progress"
)

// sink is the source.Sink of one source: it masks, signs and stores.
type sink struct {
	*job
	source   string
	marks    source.Marks
	renamers map[*history.Names]*history.Renamer
}

func (s *sink) Marks() source.Marks { return s.marks }

func (s *sink) Progress() *progress.Reporter { return s.progress }

func (s *sink) Clean(text string) string { return s.masker.Mask(plain.Line(text)) }

func (s *sink) StoredBuilds(builder string) (map[history.BuildKey]bool, error) {
	keys, err := s.store.StoredBuilds(s.source, builder)
	return keys, s.stopOn(err)
}

func (s *sink) Omit(omission history.Omission) {
	omission.Source = s.source
	omission.Subject = s.Clean(omission.Subject)
	omission.Reason = s.Clean(omission.Reason)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.omissions = append(s.omissions, omission)
}

func (s *sink) Put(update source.Update) error {
	for i, builder := range update.Builders {
		update.Builders[i].Host = s.Clean(builder.Host)
	}
	for i, commit := range update.Commits {
		update.Commits[i] = s.cleanCommit(commit)
	}
	err := cmp.Or(s.store.PutBuilders(s.source, update.Builders), s.store.PutCommits(s.source, update.Commits),
		s.putIssues(update.Issues))
	if build := update.Build; err == nil && build != nil {
		if !update.Retract {
			return s.stopOn(s.putBuild(update))
		}
		err = s.store.Retract(s.source, build.Platform, build.BuildKey, update.Drop)
	}
	if err == nil {
		err = s.store.SetMarks(s.source, update.Marks)
	}
	return s.stopOn(err)
}

// cleanCommit masks a commit, and bounds its size: an import may touch a million files.
func (s *sink) cleanCommit(commit history.Commit) history.Commit {
	const maxSubject, maxFiles, maxPath = 200, 100, 300
	commit.Revision = s.Clean(commit.Revision)
	commit.Subject = plain.Clip(s.Clean(commit.Subject), maxSubject)
	files := strings.SplitN(commit.Files, "\n", maxFiles+1)
	files = files[:min(len(files), maxFiles)]
	for i, file := range files {
		files[i] = plain.Clip(s.Clean(file), maxPath)
	}
	commit.Files = strings.Join(files, "\n")
	return commit
}

// putBuild stores the build and the marks in one transaction.
func (s *sink) putBuild(update source.Update) error {
	build := update.Build
	texts := []*string{&build.Branch, &build.Revision, &build.Requested, &build.Change, &build.Worker, &build.URL}
	for _, field := range texts {
		*field = s.masker.MaskKnown(plain.Line(*field))
	}
	failed := map[string]bool{}
	sign := prepare.Signer(s.masker)
	for i := range build.Steps {
		step := &build.Steps[i]
		step.Name = s.masker.MaskName(step.Name)
		s.renamerOf(step).Rename(step)
		for i := range step.Failures {
			sign(&step.Failures[i])
			failed[step.Failures[i].Test] = true
		}
	}
	changed, err := s.store.Put(store.Entry{Source: s.source, Build: build, Drop: update.Drop, Marks: update.Marks})
	if err != nil || !changed {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary.Builds++
	s.summary.Failures += len(failed)
	return nil
}

// renamerOf returns what masks the names from a step's reader.
func (s *sink) renamerOf(step *history.Step) *history.Renamer {
	const maxReaders = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.renamers[step.Names()] == nil {
		if s.renamers == nil || len(s.renamers) == maxReaders {
			s.renamers = map[*history.Names]*history.Renamer{}
		}
		s.renamers[step.Names()] = &history.Renamer{NewName: s.masker.MaskName}
	}
	return s.renamers[step.Names()]
}

// putIssues stores each issue joined with what the store has of it.
func (s *sink) putIssues(exported []history.Issue) error {
	if len(exported) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, err := s.store.Issues()
	if err != nil {
		return err
	}
	all := tracker.NewSet(stored)
	for _, issue := range exported {
		masked := issue.Masked(s.masker.Mask)
		if masked.Title != issue.Title {
			masked.Key = "" // It may hold words of the title.
		}
		all.Add(masked)
	}
	changed, err := s.store.PutIssues(all.All())
	s.summary.Issues += changed
	return err
}
