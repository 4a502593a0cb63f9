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

	buildPages map[history.BuildID]*buildPage
}

type buildPage struct {
	path string
	// failures are indexes into History.Failures, ordered by test.
	failures []int32
}

func newBuildPages(past *Past, places *Places) *BuildPages {
	since := past.End.AddDate(0, 0, -BuildPageDays).Unix()
	failures := map[history.BuildID][]int32{}
	for i, f := range past.History.Failures {
		if past.StartOf(f.Build) >= since {
			failures[f.Build] = append(failures[f.Build], int32(i))
		}
	}
	b, bytes := &BuildPages{buildPages: map[history.BuildID]*buildPage{}}, 0
	for _, id := range slices.Backward(past.Verdicts.Order.Builds) {
		if past.StartOf(id) < since || len(b.PagedBuilds) == MaxBuildPages || bytes > buildPagesBytes {
			break
		}
		if len(failures[id]) > 0 || hasFailed(past.Build(id)) {
			b.PagedBuilds, b.buildPages[id] = append(b.PagedBuilds, id), &buildPage{failures: failures[id]}
			bytes += estimateBuildPage(len(failures[id]))
		}
	}
	for _, builder := range places.Builders {
		b.addPaths(past, builder)
	}
	return b
}

func hasFailed(build *history.BuildRecord) bool {
	return build.Result == history.ResultFailure || build.Result == history.ResultException
}

// estimateBuildPage returns the bytes that a build's page takes if every output is long.
func estimateBuildPage(failures int) int {
	return buildPageBytes + min(failures, MaxBuildRows)*buildRowBytes + min(failures, MaxBuildOutputs)*BuildOutputBytes
}

// addPaths gives each page a path such as builds/linux/12.html. A builder can use a number twice, for example after
// its server was reset. The first build keeps the plain path, and the path of a later build also has its start time.
func (b *BuildPages) addPaths(past *Past, builder *Builder) {
	folder := "builds/" + strings.TrimSuffix(path.Base(builder.Path), ".html")
	used := map[string]bool{}
	for id := past.History.Builders[builder.ID].First; id <= builder.Newest; id++ {
		name := past.Build(id).Number
		for used[name] {
			name += " at " + strconv.FormatInt(past.StartOf(id), 10)
		}
		used[name] = true
		if page := b.buildPages[id]; page != nil {
			page.path = pagePath(folder, name)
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
