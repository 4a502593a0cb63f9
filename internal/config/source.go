package config

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/text/secret"
)

const (
	defaultTokenEnv = "FLAKEBOARD_TOKEN"
	defaultLoginEnv = "FLAKEBOARD_LOGIN"
)

var (
	sourceTypes  = []string{string(BuildbotSource), string(FilesSource), string(IssuesSource), string(SampleSource)}
	typeSynonyms = map[string]string{"junit": "files", "csv": "files", "lit": "files", "github": "issues", "demo": "sample"}
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func readSources(tables []table) []Source {
	var sources []Source
	var buildbots []int
	for i, t := range tables {
		source := readSource(t)
		if i > 0 && (source.Type == SampleSource || sources[0].Type == SampleSource) {
			t.fail("type", "a sample source must be the only one, so that simulated and real history never mix; "+
				"remove it, and give store a new file name")
		}
		if slices.ContainsFunc(sources, func(other Source) bool { return other.Name == source.Name }) {
			t.fail("name", `an earlier source is named %q too; give this one its own, as in name = "%[1]s-2"`, source.Name)
		}
		if source.Type == BuildbotSource {
			buildbots = append(buildbots, i)
		}
		sources = append(sources, source)
	}
	// With two servers, a default would send one's secret to the other.
	if len(buildbots) == 1 {
		only := &sources[buildbots[0]]
		only.TokenEnv = cmp.Or(only.TokenEnv, defaultTokenEnv)
		only.LoginEnv = cmp.Or(only.LoginEnv, defaultLoginEnv)
	}
	return sources
}

func readSource(t table) Source {
	var source Source
	sourceType := SourceType(t.choice("type", sourceTypes, typeSynonyms))
	switch sourceType {
	case BuildbotSource:
		source = readBuildbot(t)
	case FilesSource:
		source = readFolders(t, filesKind)
	case IssuesSource:
		source = readFolders(t, issuesKind)
	case SampleSource:
		source = readSample(t)
	default:
		t.allow(kind{"[[source]]", slices.Concat(buildbotKind.keys, filesKind.keys, sampleKind.keys)})
		t.fail("type", `a [[source]] needs a type, as in type = "files"; the types are %s`, strings.Join(sourceTypes, ", "))
	}
	source.Type = sourceType
	source.Name = t.text("name", cmp.Or(source.Name, string(sourceType)))
	source.Branches = t.globs("branches")
	source.TryBuilders = t.globs("try_builders")
	return source
}

func readBuildbot(t table) Source {
	t.allow(buildbotKind)
	base, _, _ := strings.Cut(t.url("url"), "/api/v2")
	if base == "" {
		t.fail("url", `a buildbot source needs the address of its front page, as in url = "https://ci.example.org/"`)
	}
	_, name, _ := strings.Cut(base, "://")
	return Source{
		Name:      name,
		URL:       base + "/",
		Builders:  t.globs("builders"),
		Tags:      t.globs("tags"),
		Exclude:   t.globs("exclude"),
		Days:      t.number("days", 14, 1, maxDays),
		WholeLogs: t.flag("whole_logs", false),
		TokenEnv:  readVariable(t, "token_env"),
		LoginEnv:  readVariable(t, "login_env"),
	}
}

func readVariable(t table, key string) string {
	name := t.text(key, "")
	if name != "" && (!variableName.MatchString(name) || secret.NewMasker(nil).Mask(name) != name) {
		t.fail(key, `%s takes the name of an environment variable, never the secret itself, as in %[1]s = "CI_SECRET"`, key)
	}
	return name
}

func readFolders(t table, k kind) Source {
	t.allow(k)
	paths, name := readPaths(t)
	if _, err := layout.Parse(t.text("layout", "")); err != nil {
		t.fail("layout", "layout is wrong: %v", err)
	}
	return Source{
		Name:      name,
		Paths:     paths,
		Layout:    t.text("layout", ""),
		DateOrder: t.choice("date_order", []string{"dmy", "mdy"}, map[string]string{"dd/mm/yyyy": "dmy", "mm/dd/yyyy": "mdy"}),
	}
}

func readSample(t table) Source {
	t.allow(sampleKind)
	return Source{
		SampleBuilders: t.number("builders", 10, 1, 1000),
		SampleTests:    t.number("tests", 600, 1, 1_000_000),
		Days:           t.number("days", 86, 1, 3650),
		Seed:           int64(t.number("seed", 1, math.MinInt, math.MaxInt)),
	}
}
