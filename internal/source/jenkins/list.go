package jenkins

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/format/jenkinsdata"
	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
)

// item is a server, a view, a folder, a multibranch project or a job.
type item struct {
	Class    string `json:"_class"`
	FullName string `json:"fullName"`
	Property []struct {
		Class string `json:"_class"`
	} `json:"property"`
	Jobs []struct {
		Name string `json:"name"`
	} `json:"jobs"`
	Builds []build `json:"allBuilds"`
}

func (i item) isWhole() bool { return i.Jobs != nil || i.Builds != nil }

// job names the item as Jenkins's variables JOB_NAME and BRANCH_NAME do.
func (i item) job(parent item) jenkinsdata.Job {
	isBranch := strings.HasSuffix(parent.Class, "MultiBranchProject")
	for _, property := range i.Property {
		isBranch = isBranch || strings.HasSuffix(property.Class, ".BranchJobProperty")
	}
	if !isBranch {
		return jenkinsdata.Job{Builder: i.FullName}
	}
	return jenkinsdata.Job{Builder: path.Dir(i.FullName), Branch: jenkinsdata.Unescape(path.Base(i.FullName))}
}

// listedBuild is a build, and where to ask for more about it.
type listedBuild struct {
	build
	described history.Build
	// jobURL ends with a slash.
	jobURL string
}

// lister walks the folders under the configured url.
type lister struct {
	*service
	since time.Time
	runs  []hosted.Run
}

// ListRuns implements hosted.Service.
func (s *service) ListRuns(ctx context.Context, since time.Time) ([]hosted.Run, error) {
	l := &lister{service: s, since: since}
	address := s.config.URL
	if err := l.walk(ctx, address, item{}, 0); httpclient.HasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("%s was not found (%w); check url. If the job is private, %s", address, err, s.AccessAdvice())
	} else if err != nil {
		return nil, fmt.Errorf("cannot list the Jenkins jobs at %s: %w", address, err)
	}
	slices.SortStableFunc(l.runs, func(a, b hosted.Run) int { return b.Created.Compare(a.Created) })
	return l.runs, nil
}

func (l *lister) page(ctx context.Context, address string, first int) (item, error) {
	tree := fmt.Sprintf("fullName,property[_class],jobs[name],allBuilds[%s]{%d,%d}", buildFields, first, first+pageSize)
	return getJSON[item](ctx, l.service, address, tree)
}

func (l *lister) walk(ctx context.Context, address string, parent item, depth int) error {
	if depth > maxFolderDepth {
		return fmt.Errorf("the folders are nested more than %d deep", maxFolderDepth)
	}
	found, err := l.page(ctx, address, 0)
	if err != nil {
		return err
	}
	for _, child := range found.Jobs {
		if l.config.Exclude.Match(path.Join(found.FullName, child.Name)) {
			continue
		}
		// A branch's job may be deleted at any moment.
		err := l.walk(ctx, address+"job/"+url.PathEscape(child.Name)+"/", found, depth+1)
		if err != nil && !httpclient.HasStatus(err, http.StatusNotFound) {
			return err
		}
	}
	job := found.job(parent)
	for first := pageSize - pageOverlap; l.mayBeChosen(job) && l.add(job, address, found.Builds); first += pageSize - pageOverlap {
		if found, err = l.page(ctx, address, first); err != nil {
			return err
		}
	}
	return nil
}

// mayBeChosen reports whether the key builders may choose a job, or a stage or a configuration of the job.
func (l *lister) mayBeChosen(job jenkinsdata.Job) bool {
	return len(l.config.Builders) == 0 || slices.ContainsFunc(l.config.Builders, func(glob string) bool {
		fixed := glob[:strings.IndexAny(glob+"*", `*?[\`)]
		return strings.HasPrefix(fixed, job.Builder) || fixed != glob && strings.HasPrefix(job.Builder, fixed)
	})
}

// add lists one page of a job's builds, and reports whether the next page is needed.
func (l *lister) add(job jenkinsdata.Job, address string, builds []build) (more bool) {
	for _, b := range builds {
		record := b.record()
		// The time tells apart the builds of a job that was deleted and made again.
		id := fmt.Sprintf("%s#%s#%d@%d", job.Builder, job.Branch, b.Number, b.Timestamp)
		if _, known := l.listed[id]; known || record.Start.Before(l.since) {
			more = false
			continue
		}
		described := job.Describe(record)
		l.listed[id], more = listedBuild{b, described, address}, true
		run := hosted.Run{
			ID: id, Number: described.Number, Created: record.Start, Version: 1, Finished: !record.Running,
			Branch: described.Branch, Revision: described.Revision, Change: described.Change, URL: address + strconv.Itoa(b.Number) + "/",
		}
		if l.isMainLine(job, described) {
			run.Commits = b.commits(job.Tested(record), record.Checkouts)
		}
		l.runs = append(l.runs, run)
	}
	return more && len(builds) >= pageSize
}

// isMainLine keeps the commits of other branches out of the order of commits.
func (l *lister) isMainLine(job jenkinsdata.Job, b history.Build) bool {
	if len(l.config.Branches) > 0 {
		return b.Change == "" && l.config.Branches.Match(b.Branch)
	}
	return b.Change == "" && slices.Contains([]string{"", "main", "master", "trunk"}, job.Branch)
}
