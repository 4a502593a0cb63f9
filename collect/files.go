package collect

import (
	"context"
	"maps"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
	"flakeboard/internal/source/folders"
	"flakeboard/internal/store"
)

// maxFileReaders bounds memory: each reader holds its own table of test names.
const maxFileReaders = 8

// filesJob collects one files source.
type filesJob struct {
	*job
	name   string
	source *folders.Source

	// turn keeps the ledger and the store in step.
	turn   sync.Mutex
	ledger *folders.Ledger
}

func (j *job) collectFiles(ctx context.Context, settings config.Source) error {
	source, err := folders.NewSource(settings, j.clean)
	if err != nil {
		return err
	}
	marks, err := j.store.Marks(settings.Name)
	if err != nil {
		return err
	}
	f := &filesJob{job: j, name: settings.Name, source: source, ledger: source.NewLedger(marks)}
	files, omissions, err := f.ledger.Expand(j.config, settings)
	if err != nil {
		return err
	}
	f.omitAll(omissions)
	var changed []*folders.Group
	for _, group := range source.Groups(files) {
		if isChanged, omissions := f.ledger.Changed(group); isChanged {
			changed = append(changed, group)
		} else {
			f.omitAll(omissions)
		}
	}
	return f.readGroups(ctx, changed)
}

func (f *filesJob) omitAll(omissions []history.Omission) {
	for _, omission := range omissions {
		f.omit(omission)
	}
}

func (f *filesJob) readGroups(ctx context.Context, groups []*folders.Group) error {
	task := f.progress.Start("Reading "+f.name, len(groups))
	defer task.Done()
	queue := make(chan *folders.Group, len(groups))
	for _, group := range groups {
		queue <- group
	}
	close(queue)
	readers, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), maxFileReaders, len(groups)) {
		readers.Go(func() error {
			reader := f.source.NewReader()
			for group := range queue {
				reading, err := reader.Read(ctx, group)
				if err == nil {
					err = f.storeReading(ctx, reading)
				}
				if err != nil {
					return err
				}
				task.Add(1)
			}
			return nil
		})
	}
	return readers.Wait()
}

func (f *filesJob) storeReading(ctx context.Context, reading *folders.Reading) error {
	f.turn.Lock()
	defer f.turn.Unlock()
	if err := f.store.PutBuilders(f.name, reading.Builders); err != nil {
		return err
	}
	if err := f.store.PutCommits(f.name, reading.Commits); err != nil {
		return err
	}
	changes := f.ledger.Enter(reading)
	f.omitAll(changes.Omissions)
	if len(changes.Updates) == 0 {
		return f.store.SetMarks(f.name, changes.Marks)
	}
	maps.Copy(changes.Updates[len(changes.Updates)-1].Marks, changes.Marks)
	for _, update := range changes.Updates {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.apply(update); err != nil {
			return err
		}
	}
	return nil
}

func (f *filesJob) apply(update folders.Update) error {
	if !update.Retract {
		return f.put(store.Entry{Source: f.name, Build: update.Build, Drop: update.Drop, Marks: update.Marks})
	}
	if err := f.store.Retract(f.name, update.Build.Platform, update.Build.BuildKey, update.Drop); err != nil {
		return err
	}
	return f.store.SetMarks(f.name, update.Marks)
}
