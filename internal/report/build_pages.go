package report

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

// BuildPages is the builds that have a page: the newest builds with a failure, within the limits in params.go.
type BuildPages struct {
	// PagedBuilds are newest first.
	PagedBuilds []history.BuildID

	*explainer
	buildPages map[history.BuildID]*buildPage
	// kept and shown hold the failures whose output the store has, and whose output is on a page.
	kept, shown map[int32]bool
	// newestShown holds the newest shown failure of each error, for each test and also for history.NoTest.
	newestShown map[testError]int32
}

type buildPage struct {
	path   string
	groups []ErrorGroup
}

type testError struct {
	test      history.TestID
	signature history.SignatureID
}

func newBuildPages(past *Past, places *Places) (*BuildPages, error) {
	since := past.End.AddDate(0, 0, -BuildPageDays).Unix()
	failures := map[history.BuildID][]int32{}
	var tests []history.TestID
	for i, f := range past.History.Failures {
		if past.StartOf(f.Build) >= since {
			failures[f.Build] = append(failures[f.Build], int32(i))
			if len(tests) == 0 || tests[len(tests)-1] != f.Test {
				tests = append(tests, f.Test)
			}
		}
	}
	kept, err := past.keptAmong(tests)
	if err != nil {
		return nil, err
	}
	b := &BuildPages{
		explainer: &explainer{past: past}, buildPages: map[history.BuildID]*buildPage{},
		kept: kept, shown: map[int32]bool{}, newestShown: map[testError]int32{},
	}
	bytes := 0
	for _, id := range slices.Backward(past.Verdicts.Order.Builds) {
		if past.StartOf(id) < since || len(b.PagedBuilds) == MaxBuildPages || bytes > buildPagesBytes {
			break
		}
		if len(failures[id]) > 0 || HasFailed(past.Build(id)) {
			bytes += b.addPage(id, failures[id])
		}
	}
	for _, builder := range places.Builders {
		b.addPaths(past, builder)
	}
	return b, nil
}

// HasFailed reports whether the CI calls a build failed, whether or not a test failed.
func HasFailed(build *history.BuildRecord) bool {
	return build.Result == history.ResultFailure || build.Result == history.ResultException
}

// addPage chooses what a page shows, and returns the page's size if every output is long. Call it newest build first.
func (b *BuildPages) addPage(id history.BuildID, failures []int32) (bytes int) {
	page := &buildPage{groups: groupByError(b.past, failures, b.kept)}
	b.PagedBuilds, b.buildPages[id] = append(b.PagedBuilds, id), page
	listed, outputs := chooseListed(page.groups), 0
	for _, i := range listed {
		if !b.kept[i] || outputs == maxShownOutputs {
			continue
		}
		outputs++
		b.shown[i] = true
		f := &b.past.History.Failures[i]
		for _, key := range []testError{{f.Test, f.Signature}, {history.NoTest, f.Signature}} {
			if _, taken := b.newestShown[key]; !taken {
				b.newestShown[key] = i
			}
		}
	}
	return buildPageBytes + len(listed)*listedFailureBytes + outputs*BuildOutputBytes
}

// BuildFolder is the folder of the pages of a builder's builds, such as builds/linux.
func (b *Builder) BuildFolder() string {
	return "builds/" + strings.TrimSuffix(path.Base(b.Path), ".html")
}

// addPaths gives each page a path such as builds/linux/12.html. A builder can use a number twice, for example after
// its server was reset. The first build keeps the plain path, and the path of a later build also has its start time.
func (b *BuildPages) addPaths(past *Past, builder *Builder) {
	used := map[string]bool{}
	for id := past.History.Builders[builder.ID].First; id <= builder.Newest; id++ {
		name := past.Build(id).Number
		for used[name] {
			name += " at " + strconv.FormatInt(past.StartOf(id), 10)
		}
		used[name] = true
		if page := b.buildPages[id]; page != nil {
			page.path = pagePath(builder.BuildFolder(), name)
		}
	}
}

// BuildPage returns the path of a build's page, or "" if the build has no page.
func (b *BuildPages) BuildPage(id history.BuildID) string {
	if page := b.buildPages[id]; page != nil {
		return page.path
	}
	return ""
}

// ErrorGroups returns the failures of a build that has a page.
func (b *BuildPages) ErrorGroups(id history.BuildID) []ErrorGroup {
	if page := b.buildPages[id]; page != nil {
		return page.groups
	}
	return nil
}

// ListedFor returns the failure itself if its build's page lists it, or else a listed failure with the same error.
func (b *BuildPages) ListedFor(failure int) (listed int, ok bool) {
	all := b.past.History.Failures
	for _, group := range b.ErrorGroups(all[failure].Build) {
		if slices.Contains(group.Failures[:group.Listed], int32(failure)) {
			return failure, true
		}
		if !ok && group.Listed > 0 && all[group.Failures[0]].Signature == all[failure].Signature {
			listed, ok = int(group.Failures[0]), true
		}
	}
	return listed, ok
}

// OutputState reports whether the store has a failure's output, and whether the build's page shows that output.
func (b *BuildPages) OutputState(failure int) (kept, shown bool) {
	return b.kept[int32(failure)], b.shown[int32(failure)]
}

// NewestShownLike returns the newest failure with the same error whose output is on a page. It prefers the same test,
// and requires the same test if the error is a common one, such as a timeout.
func (b *BuildPages) NewestShownLike(failure int) (int, bool) {
	f := &b.past.History.Failures[failure]
	similar, ok := b.newestShown[testError{f.Test, f.Signature}]
	if !ok && !b.past.History.Signatures[f.Signature].Weak {
		similar, ok = b.newestShown[testError{history.NoTest, f.Signature}]
	}
	return int(similar), ok
}
