package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"flakeboard/internal/format/results"
	"flakeboard/internal/history"
	"flakeboard/internal/source/buildbot"
	"flakeboard/internal/store"
	"flakeboard/internal/text/plain"
)

// wantedBuild is a finished build that the store lacks.
type wantedBuild struct {
	listing *listing
	day     *buildbot.Day
	index   int
}

func (w wantedBuild) build() buildbot.Build { return w.day.Builds[w.index] }

// buildQueue hands builds to the workers, newest first, and notes what came of them.
type buildQueue struct {
	mu      sync.Mutex
	waiting []wantedBuild
	// unanswered counts the builds that came up after the server had gone down.
	unanswered int
	// prunedBuilders have builds whose logs were gone.
	prunedBuilders map[string]bool
}

func (q *buildQueue) next() (wanted wantedBuild, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return wanted, false
	}
	// Clearing the place lets go of the day's log ends once its last build is read.
	wanted, q.waiting[0] = q.waiting[0], wantedBuild{}
	q.waiting = q.waiting[1:]
	return wanted, true
}

func (q *buildQueue) note(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
}

// prunedKey marks a builder that has had pruned logs, so that each collection can list it.
const prunedKey = "pruned/"

// readAgainKey marks a stored build that has yet to be compared with the one before it.
func readAgainKey(key history.BuildKey) string {
	return fmt.Sprintf("again/%s/%s/%d", key.Builder, key.Number, key.Epoch)
}

func (s *buildbotSource) fetchAll(ctx context.Context, listings []*listing) error {
	queue := s.queueWanted(listings)
	task := s.progress.Start("Fetching builds from "+s.source.Name, len(queue.waiting))
	group, groupCtx := errgroup.WithContext(ctx)
	for range min(buildbot.MaxRequests, len(queue.waiting)) {
		group.Go(func() error {
			reader := results.NewReader()
			for wanted, ok := queue.next(); ok; wanted, ok = queue.next() {
				if err := s.fetch(groupCtx, reader, wanted, queue); err != nil {
					return err
				}
				task.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	task.Done()
	s.omitInBulk(queue)
	marks := map[string]string{}
	for _, l := range listings {
		key, value := l.nextMark(s.today)
		marks[key] = value
	}
	return cmp.Or(s.store.SetMarks(s.source.Name, marks), err)
}

func (s *buildbotSource) queueWanted(listings []*listing) *buildQueue {
	queue := &buildQueue{prunedBuilders: map[string]bool{}}
	listed, running := 0, 0
	for _, l := range listings {
		listed += len(l.builds)
		running += len(l.builds)
		for _, day := range s.client.Days(l.builder, l.builds, s.source.WholeLogs) {
			running -= len(day.Builds)
			for i, build := range day.Builds {
				if !l.settled[build.Key(l.builder.Name)] {
					queue.waiting = append(queue.waiting, wantedBuild{l, day, i})
				}
			}
		}
	}
	slices.SortStableFunc(queue.waiting, func(a, b wantedBuild) int { return cmp.Compare(b.build().StartedAt, a.build().StartedAt) })

	builders := plain.Count(len(listings), "builder")
	plan := fmt.Sprintf("fetching %s of %s", plain.Count(len(queue.waiting), "build"), builders)
	if listed == 0 {
		plan = fmt.Sprintf("no builds on %s in the last %s; raise days to reach further back", builders, plain.Count(s.source.Days, "day"))
	} else if len(queue.waiting) == 0 {
		plan = "nothing new on " + builders
	}
	if running > 0 {
		plan += fmt.Sprintf("; %s still running", plain.Count(running, "build"))
	}
	s.progress.Say("%s: %s.", s.source.Name, plan)
	return queue
}

// fetch stores a build, or else lists it as left out. It fails only if the context ends or the store does.
func (s *buildbotSource) fetch(ctx context.Context, reader *results.Reader, wanted wantedBuild, queue *buildQueue) error {
	builder := wanted.listing.builder.Name
	reading, err := wanted.day.Read(ctx, reader, wanted.index)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, buildbot.ErrDown):
		queue.note(func() { queue.unanswered++ })
		return nil
	case err != nil:
		s.omitForNow(buildSubject(builder, wanted.build()), err)
		return nil
	}
	build := &reading.Build
	entry := store.Entry{Source: s.source.Name, Build: build, Marks: map[string]string{readAgainKey(build.BuildKey): ""}}
	if earlier := reading.Unreachable; earlier != nil {
		s.omitForNow(buildSubject(builder, earlier.Build), earlier.Err)
		entry.Marks[readAgainKey(build.BuildKey)] = "yes"
	}
	for _, err := range reading.Refused {
		s.omit(history.Omission{Source: s.source.Name, Subject: buildSubject(builder, wanted.build()), Reason: err.Error()})
	}
	if slices.ContainsFunc(build.Steps, func(step history.Step) bool { return step.Coverage == history.Pruned }) {
		entry.Marks[prunedKey+builder] = "yes"
		queue.note(func() { queue.prunedBuilders[builder] = true })
	}
	if err := s.put(entry); err != nil {
		return err
	}
	queue.note(func() { wanted.listing.settled[build.BuildKey] = reading.Unreachable == nil })
	return nil
}

func buildSubject(builder string, build buildbot.Build) string {
	return fmt.Sprintf("build %d of %s", build.Number, builder)
}

// omitInBulk lists what would take a line for each of thousands of builds.
func (s *buildbotSource) omitInBulk(queue *buildQueue) {
	if queue.unanswered > 0 {
		s.omitForNow(plain.Count(queue.unanswered, "further build"), buildbot.ErrDown)
	}
	for key := range s.marks {
		if builder, ok := strings.CutPrefix(key, prunedKey); ok {
			queue.prunedBuilders[builder] = true
		}
	}
	for builder := range queue.prunedBuilders {
		s.omit(history.Omission{
			Source: s.source.Name, Subject: builder, Harmless: true,
			Reason: "the master had pruned the logs of some builds before they were read, so these count as no runs",
		})
	}
}
