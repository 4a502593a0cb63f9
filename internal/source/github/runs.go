package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"

	"flakeboard/internal/history"
	"flakeboard/internal/source/hosted"
	"flakeboard/internal/source/httpclient"
	"flakeboard/internal/text/plain"
)

// maxListed is where GitHub ends a filtered list of runs.
const maxListed = 1000

// run is what is needed of a workflow's run. The API's own record is many times the size.
type run struct {
	id int64
	// workflow is the name of its file, without the extension.
	workflow string
	number   string
	// attempt is the latest, and finished is about that one.
	attempt  int
	finished bool
	// cancelled runs often end before they have a job.
	cancelled bool
	created   time.Time
	url       string
	// change names the pull request of a try build, and subject is that of the revision.
	branch, revision, change, subject string
}

func (r *run) hosted() hosted.Run {
	return hosted.Run{
		ID: strconv.FormatInt(r.id, 10), Number: r.number, Created: r.created, Version: int64(r.attempt), Finished: r.finished,
		Branch: r.branch, Revision: r.revision, Change: r.change, URL: r.url, Commits: r.commits(),
	}
}

func newRun(listed *api.WorkflowRun) *run {
	file, _, _ := strings.Cut(path.Base("/"+listed.GetPath()), "@")
	subject, _, _ := strings.Cut(listed.GetHeadCommit().GetMessage(), "\n")
	r := &run{
		id:        listed.GetID(),
		workflow:  cmp.Or(strings.Trim(strings.TrimSuffix(file, path.Ext(file)), "/"), listed.GetName()),
		number:    strconv.FormatInt(cmp.Or(int64(listed.GetRunNumber()), listed.GetID()), 10),
		attempt:   max(listed.GetRunAttempt(), 1),
		finished:  listed.GetStatus() == "completed",
		cancelled: listed.GetConclusion() == "cancelled",
		created:   listed.GetCreatedAt().UTC(),
		url:       listed.GetHTMLURL(),
		branch:    listed.GetHeadBranch(),
		revision:  listed.GetHeadSHA(),
		subject:   strings.Clone(strings.TrimSpace(subject)),
	}
	// The event decides, since a push lists every open pull request from its branch too.
	switch event := listed.GetEvent(); {
	case strings.HasPrefix(event, "pull_request") && len(listed.PullRequests) > 0:
		r.change = strconv.Itoa(listed.PullRequests[0].GetNumber())
	case strings.HasPrefix(event, "pull_request"), event == "merge_group":
		// No number is given for a pull request from a fork, or for one that is closed.
		owner, _, _ := strings.Cut(listed.GetHeadRepository().GetFullName(), "/")
		r.change = strings.TrimPrefix(owner+":"+cmp.Or(r.branch, r.number), ":")
	case event == "issue_comment":
		// A comment such as "/test" starts a run on the default branch, which then checks out the pull request.
		r.change = cmp.Or(listed.GetDisplayTitle(), r.number)
		r.revision = ""
	}
	return r
}

// commits gives a landed revision its place: the time at which its first run was asked for.
func (r *run) commits() []history.Commit {
	if r.change != "" || r.revision == "" {
		return nil
	}
	return []history.Commit{{Revision: r.revision, Position: r.created.Unix(), Time: r.created, Subject: r.subject}}
}

// mayHoldTests is false for a run without jobs, one of GitHub's own, and the one that publishes this site.
func mayHoldTests(listed *api.WorkflowRun) bool {
	return !slices.Contains([]string{"skipped", "startup_failure", "action_required"}, listed.GetConclusion()) &&
		listed.GetEvent() != "dynamic" && path.Base(listed.GetPath()) != "flakeboard.yml"
}

// ListRuns implements hosted.Service. It leaves out the workflows that cannot be listed,
// and fails if that is all of them.
func (c *collector) ListRuns(ctx context.Context, from time.Time) ([]hosted.Run, error) {
	workflows := c.config.Workflows
	if len(workflows) == 0 {
		workflows = []string{""}
	}
	// Tomorrow counts too, since this machine's clock may be slow.
	tomorrow := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 2).Add(-time.Second)
	var runs []*run
	failed := map[string]error{}
	for _, workflow := range workflows {
		listed, err := c.listBetween(ctx, workflow, from.UTC().Truncate(time.Second), tomorrow)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			failed[workflow] = c.explain(workflow, err)
		}
		runs = append(runs, listed...)
	}
	if len(failed) == len(workflows) && len(runs) == 0 {
		return nil, failed[workflows[0]]
	}
	for workflow, err := range failed {
		c.sink.Omit(history.Omission{Subject: workflow, Reason: err.Error()})
	}
	slices.SortFunc(runs, func(a, b *run) int { return cmp.Or(b.created.Compare(a.created), cmp.Compare(b.id, a.id)) })
	var all []hosted.Run
	for _, r := range slices.CompactFunc(runs, func(a, b *run) bool { return a.id == b.id }) {
		described := r.hosted()
		c.runs[described.ID], all = r, append(all, described)
	}
	if len(failed) > 0 {
		return all, hosted.ErrIncomplete
	}
	return all, nil
}

var errFull = errors.New("the list is full")

// listBetween halves a span of time, whose ends both count, until the list of each part is whole.
// With an error it returns what it has of the newer parts.
func (c *collector) listBetween(ctx context.Context, workflow string, from, to time.Time) ([]*run, error) {
	canHalve := to.After(from)
	isOutside := func(listed *api.WorkflowRun) bool {
		return listed.GetCreatedAt().Before(from) || listed.GetCreatedAt().After(to)
	}
	var total int
	listed, err := eachPage(c.client, func(page api.ListOptions) ([]*api.WorkflowRun, int, *api.Response, error) {
		created := from.Format(time.RFC3339) + ".." + to.Format(time.RFC3339)
		options := &api.ListWorkflowRunsOptions{Created: created, ListOptions: page}
		list, reply, err := c.pageOfRuns(ctx, workflow, options)
		if err != nil {
			return nil, 0, nil, err
		}
		total = max(total, list.GetTotalCount())
		// Where the filter is ignored, halving would never end.
		canHalve = canHalve && !slices.ContainsFunc(list.WorkflowRuns, isOutside)
		if total >= maxListed && canHalve {
			return nil, 0, nil, errFull
		}
		return list.WorkflowRuns, total, reply, nil
	})
	if errors.Is(err, errFull) {
		middle := from.Add(to.Sub(from) / 2).Truncate(time.Second)
		newer, err := c.listBetween(ctx, workflow, middle.Add(time.Second), to)
		if err != nil {
			return newer, err
		}
		older, err := c.listBetween(ctx, workflow, from, middle)
		return append(newer, older...), err
	}
	var runs []*run
	for _, one := range listed {
		if mayHoldTests(one) && !isOutside(one) {
			runs = append(runs, newRun(one))
		}
	}
	if err == nil && len(listed) >= maxListed && total > len(listed) {
		reason := fmt.Sprintf("GitHub lists only %s of the %s created from %s to %s; name fewer in workflows",
			plain.Number(len(listed)), plain.Count(total, "run"), from.Format(time.RFC3339), to.Format(time.RFC3339))
		c.sink.Omit(history.Omission{Subject: workflow, Reason: reason})
	}
	return runs, err
}

func (c *client) pageOfRuns(
	ctx context.Context, workflow string, options *api.ListWorkflowRunsOptions,
) (*api.WorkflowRuns, *api.Response, error) {
	if workflow == "" {
		return c.actions.ListRepositoryWorkflowRuns(ctx, c.owner, c.repo, options)
	}
	return c.actions.ListWorkflowRunsByFileName(ctx, c.owner, c.repo, url.PathEscape(workflow), options)
}

// explain words the remedy for a list of runs that failed.
func (c *collector) explain(workflow string, err error) error {
	server := c.config.APIURL
	switch {
	case httpclient.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden):
		return fmt.Errorf("%s refuses access (%w)", server, err)
	case httpclient.HasStatus(err, http.StatusNotFound) && workflow != "":
		return fmt.Errorf("%s knows no workflow %s in %s (%w); check workflows and repo. If that is private, %s",
			server, workflow, c.config.Repo, err, c.AccessAdvice())
	case httpclient.HasStatus(err, http.StatusNotFound):
		return fmt.Errorf("%s knows no repository %s (%w); check repo and api_url. If it is private, %s",
			server, c.config.Repo, err, c.AccessAdvice())
	case errors.Is(err, httpclient.ErrUnexpectedReply):
		return fmt.Errorf("%s does not answer as GitHub's API (%w); on a server of your own, api_url ends in /api/v3",
			server, err)
	}
	return fmt.Errorf("%s does not list the runs (%w); check api_url, or try again later", server, err)
}
