package prepare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"flakeboard/internal/config"
	"flakeboard/internal/history"
)

// markTryBuilds tells the main lines from the builds of changes that have not landed.
func markTryBuilds(s *history.Snapshot, site *config.Config) {
	sources := map[string]*config.Source{}
	for i := range site.Sources {
		sources[site.Sources[i].Name] = &site.Sources[i]
	}
	for _, builder := range s.Builders {
		builds := s.Builds[builder.First:builder.End]
		usual := CommonestBranch(builds)
		type line struct{ source, branch string }
		isMain, onUsual := map[line]bool{}, map[*history.Labels]*history.Labels{}
		for i := range builds {
			build := &builds[i]
			// A forced build often names no branch, and builds the builder's usual one.
			if build.Branch == "" && usual != "" {
				if onUsual[build.Labels] == nil {
					onUsual[build.Labels] = new(*build.Labels)
					onUsual[build.Labels].Branch = usual
				}
				build.Labels = onUsual[build.Labels]
			}
			key := line{build.Source, build.Branch}
			if _, known := isMain[key]; !known {
				isMain[key] = isMainLine(sources[build.Source], builder.Builder, build.Branch, usual)
			}
			build.Try = build.Change != "" || !isMain[key]
		}
	}
}

// isMainLine takes a nil source for one that site.toml no longer names.
func isMainLine(source *config.Source, builder history.Builder, branch, usual string) bool {
	switch {
	case slices.Contains(builder.Tags, "PullRequest"), source != nil && source.TryBuilders.Match(builder.Name):
		return false
	case branch == "":
		return true
	case source != nil && len(source.Branches) > 0:
		return source.Branches.Match(branch) || source.Branches.Match(strings.TrimPrefix(branch, "refs/heads/"))
	}
	return branch == usual
}

// CommonestBranch is empty if no build is on a named branch of landed work. In a tie, a trunk's name wins.
func CommonestBranch(builds []history.BuildRecord) string {
	counts := map[string]int{}
	for i := range builds {
		if build := &builds[i]; build.Branch != "" && build.Change == "" && !isReviewRef(build.Branch) {
			counts[build.Branch]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	trunk := func(branch string) int { return slices.Index([]string{"trunk", "master", "main"}, branch) }
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(trunk(b), trunk(a)), cmp.Compare(a, b))
	})
}

func isReviewRef(branch string) bool {
	return slices.ContainsFunc([]string{"refs/pull/", "refs/merge-requests/", "refs/changes/"},
		func(prefix string) bool { return strings.HasPrefix(branch, prefix) })
}
