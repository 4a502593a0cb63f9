// Package issues collects the issues in the exports of a tracker or a mailing list.
package issues

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/format/tracker"
	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/filelist"
)

// readerVersion is raised when more is read from an export, so that unchanged files are read once again.
const readerVersion = 2

// Source is an issues source.
type Source struct {
	Site   *config.Config
	Config config.Source
}

// Collect implements source.Source.
func (s Source) Collect(ctx context.Context, sink source.Sink) error {
	files, err := filelist.List(s.Site, s.Config, func(string) bool { return false }, sink.Omit)
	if err != nil {
		return err
	}
	task := sink.Progress().Start("Reading "+s.Config.Name, len(files))
	defer task.Done()
	update := source.Update{Marks: source.Marks{}}
	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		// A file's mark holds its size, time and settings when it was read, followed by any reason why it was left out.
		state := fmt.Sprintf("%d %d %s %d\n", file.Size, file.Modified.UnixNano(), s.Config.DateOrder, readerVersion)
		fault, unchanged := strings.CutPrefix(sink.Marks()[file.Name], state)
		if !unchanged {
			export, err := s.read(file.Path)
			update.Issues = append(update.Issues, export.Issues...)
			fault = sink.Clean(filelist.Reason(err))
			// A file that could not be opened gets no mark, and so is tried again.
			if !filelist.IsDiskError(err) {
				update.Marks[file.Name] = state + fault
			}
		}
		if fault != "" {
			isOtherFile := fault == tracker.ErrUnknownFormat.Error()
			sink.Omit(history.Omission{Subject: file.Name, Reason: fault, Harmless: isOtherFile})
		}
		task.Add(1)
	}
	return cmp.Or(sink.Put(update), ctx.Err())
}

func (s Source) read(path string) (tracker.Export, error) {
	file, err := os.Open(path)
	if err != nil {
		return tracker.Export{}, err
	}
	defer file.Close()
	return tracker.Read(file, s.Config.DateOrder)
}
