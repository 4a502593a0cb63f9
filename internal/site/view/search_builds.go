package view

import (
	"flakeboard/internal/history"
	"flakeboard/internal/site/search"
)

// addBuilds lists the builds that have a page, the newest builds, and the last build of each builder.
func (x *indexer) addBuilds() {
	order := x.Verdicts.Order.Builds
	isNew, hasFailure := make([]bool, len(x.History.Builds)), make([]bool, len(x.History.Builds))
	for _, id := range order[max(0, len(order)-search.MaxBuilds):] {
		isNew[id] = true
	}
	for i := range x.History.Failures {
		hasFailure[x.History.Failures[i].Build] = true
	}
	for _, b := range x.Builders {
		builder := search.Builder{Name: b.Name, Page: b.Path}
		for id := x.History.Builders[b.ID].First; id <= b.Newest; id++ {
			build, page := x.Build(id), x.BuildPage(id)
			if page == "" && !isNew[id] && id != b.Newest {
				builder.Older = append(builder.Older, build.Number)
				continue
			}
			builder.Builds = append(builder.Builds, search.Build{
				Number: build.Number, URL: webAddress(build.URL()), Date: x.dateOf(id), Page: page,
				HasFailure: hasFailure[id] || build.Result == history.ResultFailure || build.Result == history.ResultException,
			})
		}
		x.AddBuilder(builder)
	}
}
