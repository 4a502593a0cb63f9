package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/httpclient"
)

// runReader fetches what the store lacks of one run.
type runReader struct {
	*collector
	run       *run
	mark      runMark
	jobs      []*job
	artifacts []*artifact
	// logs holds each log that was fetched, so that none is fetched twice.
	logs map[*job]*jobLog
}

// fetch stores a run's builds, or else lists them as left out. It fails only if the context ends or the sink fails.
func (c *collector) fetch(ctx context.Context, run *run, mark runMark) error {
	jobs, rerunning, err := c.listJobs(ctx, run)
	if httpclient.HasStatus(err, http.StatusNotFound) || rerunning {
		return nil // It was deleted or started again since it was listed.
	} else if err != nil {
		return c.fault(ctx, run.String(), err)
	}
	r := &runReader{collector: c, run: run, mark: mark, jobs: jobs, logs: map[*job]*jobLog{}}
	if mark.Jobs == nil {
		if err := r.startMark(); err != nil {
			return err
		}
	}
	builders := groupByName(jobs)
	if slices.ContainsFunc(jobs, r.isWanted) || slices.ContainsFunc(jobs, r.isNew) {
		if err := r.listArtifacts(ctx, builders); err != nil {
			return c.fault(ctx, run.String(), err)
		}
	}
	for _, jobs := range builders {
		if err := r.fetchBuild(ctx, jobs); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(jobs, r.isMissing) {
		return nil
	}
	for _, jobs := range groupByName(r.jobsForOrphans()) {
		if err := r.fetchBuild(ctx, jobs); err != nil || slices.ContainsFunc(jobs, r.isMissing) {
			return err
		}
	}
	r.mark.Attempt = run.attempt
	r.mark.Choice = c.choice()
	return r.put(source.Update{})
}

// fault lists what could not be fetched, unless that is because the collection has ended.
func (c *collector) fault(ctx context.Context, subject string, err error) error {
	if ctx.Err() == nil {
		c.faults++
		c.omitForNow(subject, err)
	}
	return ctx.Err()
}

// startMark begins the mark of a run that has none. It may have had one, before days was raised to reach it again.
func (r *runReader) startMark() (err error) {
	r.mark = runMark{Created: r.run.created, Jobs: map[int64]string{}}
	for _, j := range r.jobs {
		key := r.newBuild(r.run, []*job{j}).BuildKey
		if _, asked := r.stored[key.Builder]; !asked {
			if r.stored[key.Builder], err = r.sink.StoredBuilds(key.Builder); err != nil {
				return err
			}
		}
		if r.stored[key.Builder][key] {
			r.mark.Jobs[j.id] = ""
		}
	}
	return nil
}

func (r *runReader) isMissing(j *job) bool {
	_, stored := r.mark.Jobs[j.id]
	return !stored && r.isChosen(r.run, j)
}

// isWanted is false for a cancelled job, whose log would blame whichever test was running.
func (r *runReader) isWanted(j *job) bool { return r.isMissing(j) && !j.result.Interrupted() }

// isNew reports whether a job whose results are wanted is from an attempt that is not yet stored whole.
func (r *runReader) isNew(j *job) bool {
	return j.attempt > r.mark.Attempt && r.isChosen(r.run, j) && !j.result.Interrupted()
}

func (r *runReader) listArtifacts(ctx context.Context, builders [][]*job) error {
	listed, err := eachPage(func(page api.ListOptions) ([]*api.Artifact, int, *api.Response, error) {
		list, reply, err := r.actions.ListWorkflowRunArtifacts(ctx, r.owner, r.repo, r.run.id, &page)
		return list.GetArtifacts(), int(list.GetTotalCount()), reply, err
	})
	slices.SortFunc(listed, func(a, b *api.Artifact) int {
		return cmp.Or(strings.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetID(), b.GetID()))
	})
	for _, one := range listed {
		if len(r.config.Artifacts) == 0 || r.config.Artifacts.Match(one.GetName()) {
			r.artifacts = append(r.artifacts, newArtifact(one, builders))
		}
	}
	return err
}

// fetchBuild stores the missing attempts of one builder, all or none.
func (r *runReader) fetchBuild(ctx context.Context, jobs []*job) error {
	if !slices.ContainsFunc(jobs, r.isMissing) || r.faults >= maxFaults {
		return nil
	}
	build := r.newBuild(r.run, jobs)
	subject := fmt.Sprintf("build %s of %s", build.Number, build.Builder)
	found := map[int64]results{}
	for _, j := range jobs {
		if r.isWanted(j) {
			var err error
			if found[j.id], err = r.read(ctx, j); err != nil {
				return r.fault(ctx, subject, err)
			}
			build.Steps = append(build.Steps, found[j.id].stepsOf(j)...)
		}
	}
	r.faults = 0
	for _, j := range jobs {
		r.mark.Jobs[j.id] = cmp.Or(r.mark.Jobs[j.id], found[j.id].digest)
		for _, fault := range found[j.id].faults {
			r.note(subject, fault, false)
		}
		if found[j.id].pruned {
			r.note(build.Builder, "GitHub had deleted the logs of some builds before they were read, "+
				"so these count as no runs", true)
		}
	}
	if jobs[0].isMadeUp() && len(build.Steps) == 0 {
		return r.put(source.Update{})
	}
	return r.putBuild(build, jobs[0])
}

// note lists what is lost for good. Since nobody can mend it, later collections list it as harmless.
func (r *runReader) note(subject, reason string, harmless bool) {
	if noted := (note{r.sink.Clean(subject), r.sink.Clean(reason)}); !slices.Contains(r.mark.Notes, noted) {
		r.mark.Notes = append(r.mark.Notes, noted)
		r.sink.Omit(history.Omission{Subject: subject, Reason: reason, Harmless: harmless})
	}
}

func (r *runReader) putBuild(build *history.Build, j *job) error {
	update := source.Update{Build: build, Commits: r.run.commits(), Marks: source.Marks{}}
	// The newest run comes first, and so has the labels that hold now.
	if !r.described[build.Builder] {
		r.described[build.Builder] = true
		update.Builders = []history.Builder{describe(build.Builder, j.labels)}
	}
	if _, taken := r.workflowOf[j.name]; !taken {
		r.workflowOf[j.name] = r.run.workflow
		update.Marks[jobMarkPrefix+j.name] = r.run.workflow
	}
	return r.put(update)
}

// put stores an update together with the run's mark.
func (r *runReader) put(update source.Update) error {
	if update.Marks == nil {
		update.Marks = source.Marks{}
	}
	update.Marks.Encode(runMarkKey(r.run.id), r.mark)
	return r.sink.Put(update)
}

// varyingPart is an id or a hash in an artifact's name.
var varyingPart = regexp.MustCompile(`[-_. ]*\b(?:\d{6,}|[0-9a-f]{40})\b`)

// jobsForOrphans makes up a job for each artifact that fits no one job, if none that it may be from has shown results.
// That job has the artifact's name, and the negative of its id.
func (r *runReader) jobsForOrphans() (jobs []*job) {
	isAccountedFor := func(c candidate) bool {
		return r.mark.Jobs[c.id] != "" || !r.isChosen(r.run, c.job) || c.result.Interrupted()
	}
	for _, a := range r.artifacts {
		isNew := slices.ContainsFunc(a.candidates, func(c candidate) bool { return r.isNew(c.job) })
		if a.owner != nil || !isNew || slices.ContainsFunc(a.candidates, isAccountedFor) {
			continue
		}
		a.asked = true
		name := cmp.Or(r.sink.Clean(varyingPart.ReplaceAllString(a.name, "")), r.run.workflow)
		a.owner = &job{id: -a.id, name: name, start: cmp.Or(a.created, r.run.created), url: r.run.url}
		for _, c := range a.candidates {
			a.owner.attempt = max(a.owner.attempt, c.attempt)
		}
		jobs = append(jobs, a.owner)
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(a.attempt, b.attempt) })
	return jobs
}
