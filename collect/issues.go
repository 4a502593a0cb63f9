package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/history"
	"flakeboard/internal/source/folders"
)

func (j *job) collectIssues(ctx context.Context, source config.Source) error {
	files, omissions, err := folders.Expand(j.config, source)
	if err != nil {
		return err
	}
	for _, omission := range omissions {
		j.omit(omission)
	}
	marks, err := j.store.Marks(source.Name)
	if err != nil {
		return err
	}
	task := j.progress.Start("Reading "+source.Name, len(files))
	defer task.Done()

	var exported []history.Issue
	newMarks := map[string]string{}
	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		// A mark is the state in which a file was read, and then why it was left out, if it was.
		state := fmt.Sprintf("%d %d %s\n", file.Size, file.Modified.UnixNano(), source.DateOrder)
		fault, unchanged := strings.CutPrefix(marks[file.Name], state)
		if !unchanged {
			export, err := readIssueExport(file.Path, source.DateOrder)
			exported, fault = append(exported, export.Issues...), j.exportFault(err)
			// A file that could not be opened gets no mark, and so is tried again.
			if _, unreadable := errors.AsType[*fs.PathError](err); !unreadable {
				newMarks[file.Name] = state + fault
			}
		}
		if fault != "" {
			j.omit(history.Omission{Source: source.Name, Subject: file.Name, Reason: fault, Harmless: fault == tracker.ErrUnknownFormat.Error()})
		}
		task.Add(1)
	}
	// The issues come first: if the run stops between the two, the files are only read again.
	if err := j.mergeIssues(exported); err != nil {
		return err
	}
	if err := j.store.SetMarks(source.Name, newMarks); err != nil {
		return err
	}
	return ctx.Err()
}

func readIssueExport(path, dateOrder string) (tracker.Export, error) {
	file, err := os.Open(path)
	if err != nil {
		return tracker.Export{}, err
	}
	defer file.Close()
	return tracker.Read(file, dateOrder)
}

// exportFault words an error without the file's path on this machine.
func (j *job) exportFault(err error) string {
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Sprintf("cannot be read: %v", unreadable.Err)
	} else if err != nil {
		return j.clean(err.Error())
	}
	return ""
}

// mergeIssues masks issues, and stores each joined with what the store has of it.
func (j *job) mergeIssues(exported []history.Issue) error {
	if len(exported) == 0 {
		return nil
	}
	stored, err := j.store.Issues()
	if err != nil {
		return err
	}
	all := tracker.NewSet(stored)
	for _, issue := range exported {
		all.Add(j.maskIssue(issue))
	}
	return j.putIssues(all.All())
}

func (j *job) maskIssue(issue history.Issue) history.Issue {
	if title := j.masker.Mask(issue.Title); title != issue.Title {
		issue.Title, issue.Key = title, "" // a key may hold words of the title
	}
	if j.masker.Mask(issue.URL) != issue.URL {
		issue.URL = ""
	}
	for i, label := range issue.Labels {
		issue.Labels[i] = j.masker.Mask(label)
	}
	for i, post := range issue.Posts {
		issue.Posts[i].Author, issue.Posts[i].Text = j.masker.Mask(post.Author), j.masker.Mask(post.Text)
	}
	return issue
}
