package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flakeboard/internal/history"
	"flakeboard/internal/source"
)

// runFetcher fetches what the store lacks of one run.
type runFetcher struct {
	*collector
	run  Run
	mark runMark
	jobs Jobs
	// matcher is nil for most services.
	matcher Matcher
}

// fetch stores a run's builds, or else lists them as left out. It fails only if the collection has to end.
func (c *collector) fetch(ctx context.Context, run Run, mark runMark) (isWhole bool, err error) {
	jobs, err := c.service.Open(ctx, run)
	if errors.Is(err, ErrGone) {
		return false, nil
	} else if err != nil {
		return false, c.fault(ctx, "run "+run.Number, err)
	}
	r := &runFetcher{collector: c, run: run, mark: mark, jobs: jobs}
	r.matcher, _ = jobs.(Matcher)
	all := slices.Clone(jobs.List())
	for i := range all {
		all[i].Builder.Name = strings.TrimSpace(c.sink.Clean(all[i].Builder.Name))
	}
	slices.SortStableFunc(all, func(a, b Job) int { return cmp.Or(cmp.Compare(a.Attempt, b.Attempt), a.Start.Compare(b.Start)) })
	if mark.Jobs == nil {
		if err := r.startMark(all); err != nil {
			return false, err
		}
	}
	if isReady, err := r.prepare(ctx); !isReady {
		return false, err
	}
	for _, ofBuilder := range groupByBuilder(all) {
		if err := r.fetchBuild(ctx, ofBuilder); err != nil {
			return false, err
		}
	}
	if slices.ContainsFunc(all, r.isMissing) {
		return false, nil
	}
	if isWhole, err := r.fetchUnmatched(ctx); !isWhole {
		return false, err
	}
	r.mark.Version, r.mark.Choice = run.Version, c.choice()
	return true, r.put(source.Update{})
}

// startMark begins the mark of a run that has none. It may have had one, before days was raised to reach it again.
func (r *runFetcher) startMark(jobs []Job) (err error) {
	r.mark = runMark{Created: r.run.Created, Jobs: map[string]string{}}
	for _, job := range jobs {
		key := r.keyOf(job)
		if _, asked := r.stored[key.Builder]; !asked {
			if r.stored[key.Builder], err = r.sink.StoredBuilds(key.Builder); err != nil {
				return err
			}
		}
		if r.stored[key.Builder][key] {
			r.mark.Jobs[job.ID] = ""
		}
	}
	return nil
}

func groupByBuilder(jobs []Job) (groups [][]Job) {
	places := map[string]int{}
	for _, job := range jobs {
		if _, known := places[job.Builder.Name]; !known {
			places[job.Builder.Name], groups = len(groups), append(groups, nil)
		}
		groups[places[job.Builder.Name]] = append(groups[places[job.Builder.Name]], job)
	}
	return groups
}

func (r *runFetcher) isMissing(job Job) bool {
	_, stored := r.mark.Jobs[job.ID]
	return !stored && r.IsChosen(job)
}

func (r *runFetcher) IsChosen(job Job) bool {
	names := []string{job.Builder.Name, cmp.Or(job.OtherName, job.Builder.Name)}
	isChosen := len(r.config.Builders) == 0 || slices.ContainsFunc(names, r.config.Builders.Match)
	return isChosen && !slices.ContainsFunc(names, r.config.Exclude.Match)
}

// fetchBuild stores the missing attempts of one builder, all or none.
func (r *runFetcher) fetchBuild(ctx context.Context, jobs []Job) error {
	if !slices.ContainsFunc(jobs, r.isMissing) || r.faults >= maxFaults {
		return nil
	}
	build := r.newBuild(jobs)
	subject := fmt.Sprintf("build %s of %s", build.Number, build.Builder)
	found := make([]results, len(jobs))
	for i, job := range jobs {
		// The log of a cancelled job would blame whichever test was running.
		if r.isMissing(job) && !job.Result.Interrupted() {
			var err error
			if found[i], err = r.read(ctx, job); err != nil {
				return r.postpone(ctx, subject, err)
			}
			build.Steps = append(build.Steps, found[i].stepsOf(job)...)
		}
	}
	r.faults = 0
	for i, job := range jobs {
		r.mark.Jobs[job.ID] = cmp.Or(r.mark.Jobs[job.ID], found[i].digest)
		for _, fault := range found[i].faults {
			r.note(subject, fault, false)
		}
		if found[i].pruned {
			r.note(build.Builder, "the logs of some builds were deleted before they were read, so those builds are left out of rates", true)
		}
	}
	return r.putBuild(build, jobs)
}

func (r *runFetcher) putBuild(build *history.Build, jobs []Job) error {
	if jobs[0].MadeUp && len(build.Steps) == 0 {
		return r.put(source.Update{})
	}
	update := source.Update{Build: build, Commits: r.run.Commits}
	if r.matcher != nil {
		update.Marks = r.matcher.Storing(jobs[0])
	}
	// The newest run comes first, and so has the hints that hold now.
	if !r.described[build.Builder] {
		r.described[build.Builder], update.Builders = true, []history.Builder{jobs[0].Builder}
	}
	return r.put(update)
}

func (r *runFetcher) keyOf(job Job) history.BuildKey {
	return history.BuildKey{Builder: job.Builder.Name, Number: r.run.Number, Epoch: r.run.Created.Unix()}
}

// newBuild describes a builder's jobs by the first attempt that came to its end.
func (r *runFetcher) newBuild(jobs []Job) *history.Build {
	first := jobs[max(0, slices.IndexFunc(jobs, func(job Job) bool { return !job.Result.Interrupted() }))]
	build := &history.Build{
		BuildKey: r.keyOf(first), Start: cmp.Or(first.Start, r.run.Created), Result: first.Result, Worker: first.Worker,
		URL: cmp.Or(first.URL, r.run.URL), Branch: r.run.Branch, Revision: r.run.Revision, Change: r.run.Change,
	}
	// Shards may share a name.
	for _, job := range jobs {
		if job.Attempt == first.Attempt && !job.Result.Interrupted() {
			build.Result, build.Duration = max(build.Result, job.Result), max(build.Duration, job.End.Sub(build.Start))
		}
	}
	return build
}

// note lists what is lost for good. Nobody can fix that, so later collections list it as harmless.
func (r *runFetcher) note(subject, reason string, harmless bool) {
	if noted := (note{r.sink.Clean(subject), r.sink.Clean(reason)}); !slices.Contains(r.mark.Notes, noted) {
		r.mark.Notes = append(r.mark.Notes, noted)
		r.sink.Omit(history.Omission{Subject: subject, Reason: reason, Harmless: harmless})
	}
}

// put stores an update together with the run's mark.
func (r *runFetcher) put(update source.Update) error {
	if update.Marks == nil {
		update.Marks = source.Marks{}
	}
	update.Marks.Encode(runMarkPrefix+r.run.ID, r.mark)
	return r.sink.Put(update)
}
