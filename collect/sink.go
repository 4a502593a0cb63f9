package collect

import (
	"cmp"
	"strings"

	"flakeboard/internal/analysis/signature"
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
	source string
	marks  source.Marks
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
		*field = s.Clean(*field)
	}
	failed := map[string]bool{}
	for _, step := range build.Steps {
		for i := range step.Failures {
			f := &step.Failures[i]
			f.Output = s.masker.Mask(f.Output)
			signature.Sign(f)
			failed[f.Test] = true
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
		all.Add(s.maskIssue(issue))
	}
	changed, err := s.store.PutIssues(all.All())
	s.summary.Issues += changed
	return err
}

func (s *sink) maskIssue(issue history.Issue) history.Issue {
	if title := s.masker.Mask(issue.Title); title != issue.Title {
		issue.Title = title
		issue.Key = "" // It may hold words of the title.
	}
	if s.masker.Mask(issue.URL) != issue.URL {
		issue.URL = ""
	}
	for i, label := range issue.Labels {
		issue.Labels[i] = s.masker.Mask(label)
	}
	for i, assignee := range issue.Assignees {
		issue.Assignees[i] = s.masker.Mask(assignee)
	}
	for i, post := range issue.Posts {
		issue.Posts[i].Author = s.masker.Mask(post.Author)
		issue.Posts[i].Text = s.masker.Mask(post.Text)
	}
	return issue
}
