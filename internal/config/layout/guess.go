package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/text/dates"
)

const digits = "0123456789"

var (
	archivePattern   = regexp.MustCompile(`(?i)\.(zip|tar|tgz|tar\.gz)$`)
	extensionPattern = regexp.MustCompile(`(?i)(\.[a-z][a-z0-9]{0,5})?(\.gz)?$`)
	attemptPattern   = regexp.MustCompile(`(?i)(?:^|[-_. ]+)(?:attempt|retry|rerun)[-_ ]?(\d{1,4})$`)
	// runPattern knows a number, alone or after a word for a run; a long id; and a commit hash.
	runPattern = regexp.MustCompile(`(?i)^(?:(?:.*[-_ ])?(?:run|build|pipeline|nightly)[-_ #]*|[#r])?\d+$` +
		`|(?:^|[-_ ])\d{5,}(?:$|[-_ ])|^[0-9a-f]{8}-[0-9a-f-]{27}$`)
	hashPattern = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// describedPattern matches what git describe prints, and versionPattern any release.
	describedPattern = regexp.MustCompile(`-\d+-g[0-9a-f]{7,64}$`)
	versionPattern   = regexp.MustCompile(`(?i)^(?:v|release[-_]v?|\d+\.)\d+\.\d+`)
	numberedPattern  = regexp.MustCompile(`[-_ .]\d+$`)
	shardPattern     = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:shard|part|chunk|split|node|worker|stage|step|group|` +
		`batch|slice|of)[-_ .]*\d+$|^(?-i:TEST-).*\D$|^` + allureName + `$`)
	// shardEnding follows the name of a run in 41-shard-2 and run_41.part1of4.
	shardEnding = regexp.MustCompile(`(?i)[-_. ]+(?:shard|part|chunk|split|group|batch|slice)[-_ .]*\d+` +
		`(?:[-_ ]?of[-_ ]?\d+)?$`)
	// reportFolder matches the folders that build tools write their reports to, which are neither builders nor builds.
	reportFolder = regexp.MustCompile(`(?i)^(?:target|build|out|artifacts?|junit|` +
		`(?:test|surefire|failsafe|junit)?[-_]?(?:reports?|results?|logs))$`)
	calendarPattern = regexp.MustCompile(`^20\d\d/[01]\d/[0-3]\d$`)
)

// IsArchive reports whether a name is that of a zip or tar file.
func IsArchive(name string) bool { return archivePattern.MatchString(name) }

// folderName makes an archive and the folder that it unpacks to alike.
func folderName(name string) string { return archivePattern.ReplaceAllString(name, "") }

// Stem is a file's name without its extensions.
func Stem(name string) string {
	if IsArchive(name) {
		return folderName(name)
	}
	if stem := extensionPattern.ReplaceAllString(name, ""); stem != "" {
		return stem
	}
	return name
}

// Bare returns the name of a folder or an archive without its extension, and without an ending such as "-attempt-2".
func Bare(name string) (bare string, attempt int) {
	bare = folderName(name)
	if match := attemptPattern.FindStringSubmatch(bare); match != nil {
		attempt, _ = strconv.Atoi(match[1])
		bare = strings.TrimSuffix(bare, match[0])
	}
	return bare, attempt
}

// NamesARun reports whether a bare name is that of one run, and not of a builder or a shard.
func NamesARun(name string) bool {
	return strings.ContainsAny(name, digits) &&
		(runPattern.MatchString(name) || isDate(name) || hashPattern.MatchString(name))
}

// RevisionIn returns the commit by which a path names its build, if it does.
func RevisionIn(build string) string {
	first, _, _ := strings.Cut(build, "/")
	if hashPattern.MatchString(first) && strings.Trim(first, digits) != "" || describedPattern.MatchString(first) {
		return first
	}
	return ""
}

func isDate(name string) bool {
	_, ok := dates.InName(name)
	return ok
}

// Guess reads a path in a source without a layout. It looks at this one path,
// so that no file moves when others come and go. described is the depth of the
// nearest folder with a build.json or run.json, or -1.
func Guess(path []string, described int) BuildPath {
	last := len(path) - 1
	names := make([]string, len(path))
	for i, name := range path[:last] {
		names[i], _ = Bare(name)
	}
	var build BuildPath
	var fileAttempt int
	names[last], fileAttempt = Bare(Stem(path[last]))
	build.Shard = cutShard(names)
	archive := slices.IndexFunc(path[:last], IsArchive)
	if archive >= 0 && described <= archive && !holdsRuns(names, archive) {
		names = names[:archive+1]
	}
	first, end := buildLevels(names, described)
	if archive >= 0 && archive+1 < first {
		names[archive] = ""
	}
	if end == len(path) {
		build.Attempt = fileAttempt
	}
	// Jenkins keeps a job's runs under "builds".
	isNoName := func(name string) bool { return name == "" || name == "builds" }
	build.Builder = strings.Join(slices.DeleteFunc(slices.Clone(names[:first]), isNoName), "/")
	build.Build = strings.Join(names[first:end], "/")
	build.Depth = end
	return build
}

// cutShard takes the shard off the first name that is both a run's and a shard's.
func cutShard(names []string) (shard string) {
	for i, name := range names {
		if at := shardEnding.FindStringIndex(name); at != nil && NamesARun(name[:at[0]]) {
			names[i] = name[:at[0]]
			return strings.TrimLeft(name[at[0]:], "-_. ")
		}
	}
	return ""
}

// holdsRuns tells an archive of a whole tree from the artifact of one run.
func holdsRuns(names []string, archive int) bool {
	return archive < 2 && !fileNamesARun(names[archive]) &&
		slices.ContainsFunc(names[archive+1:len(names)-1], func(name string) bool {
			return NamesARun(name) || isVersion(name)
		})
}

// buildLevels returns the bounds of the levels that name the build. Those above name the builder.
func buildLevels(names []string, described int) (first, end int) {
	folders, file := names[:len(names)-1], names[len(names)-1]
	run := slices.IndexFunc(folders, NamesARun)
	// In linux/v1.2/shards/3, the second level is the build as usual.
	if run > 1 && described < 0 && strings.ContainsAny(folders[1], digits) {
		run = -1
	}
	if run >= 0 {
		return runLevels(folders, run, described)
	}
	version := slices.IndexFunc(folders, isVersion)
	switch {
	case described >= 0:
		return max(described-1, 0), described
	case len(folders) == 0 && shardPattern.MatchString(file):
		return 0, 0
	case len(folders) == 0:
		return 0, 1
	case version >= 0 && isPlain(strings.Join(folders[min(1, version):version], " ")) &&
		!slices.ContainsFunc(folders[version+1:], isVersion) &&
		!NamesARun(file) && (!fileNamesARun(file) || !isPlain(file)):
		return version, version + 1
	case len(folders) == 1 && fileNamesARun(file):
		return 1, 2
	case len(folders) == 2 && reportFolder.MatchString(folders[1]) && NamesARun(file):
		return 2, 3
	case len(folders) == 1 || folders[1] == "" || shardPattern.MatchString(folders[1]) ||
		reportFolder.MatchString(folders[1]):
		return 0, 1
	}
	return 1, 2
}

// runLevels returns the bounds of the levels that name the build, given the first that is named like a run.
func runLevels(folders []string, run, described int) (first, end int) {
	next := run + 1
	switch {
	case run+3 <= len(folders) && calendarPattern.MatchString(strings.Join(folders[run:run+3], "/")):
		return run, run + 3
	case next == len(folders) || described == next || !NamesARun(folders[next]):
	case isDate(folders[run]) && strings.ContainsAny(folders[run][:1], digits):
		// Each day may number its runs from 1.
		return run, next + 1
	case run == 0 && RevisionIn(folders[run]) != "":
		// So may each commit.
		return run, next + 1
	case run == 0:
		// A builder may have a number for a name.
		return next, next + 1
	}
	return run, next
}

// isVersion names a run only where nothing else does, since a builder may be named after a release too.
func isVersion(name string) bool {
	return versionPattern.MatchString(name) || describedPattern.MatchString(name)
}

func fileNamesARun(stem string) bool {
	return (NamesARun(stem) || numberedPattern.MatchString(stem)) && !shardPattern.MatchString(stem)
}
