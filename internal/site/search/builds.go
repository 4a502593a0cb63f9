package search

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Builder is a builder and its builds. Search finds a build by its number or its URL, and not by words.
type Builder struct {
	Name, Page string
	Builds     []Build
	// Older has the numbers of the builds that are too old to list.
	Older []string
}

// Build is a build that search lists.
type Build struct {
	Number, URL, Date string
	// Page is empty for a build without a page.
	Page       string
	HasFailure bool
}

// builderRecord holds what the builds of a builder share.
type builderRecord struct {
	Name string `json:"name"`
	Page string `json:"page"`
	// Folder holds the pages of the builds, and URL is how all their URLs start.
	Folder string `json:"folder,omitempty"`
	URL    string `json:"url,omitempty"`
	// Older is the lowest and the highest number of the builds that are not listed.
	Older []string `json:"older,omitempty"`
}

// buildState says whether a build has a page, and why not. The theme's search/builds.js has the same values.
type buildState int

const (
	withPage buildState = iota
	withoutFailure
	tooOld
)

// buildRecord lists a build under a key: the build's number, or the last id in its URL.
type buildRecord struct {
	key, date string
	builder   int
	state     buildState
	unusual   unusual
}

// unusual holds what does not follow from the key. For the key 12, the number is usually 12, the URL ends with 12,
// and the page is 12.html.
type unusual struct {
	Number string `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	File   string `json:"file,omitempty"`
}

func (r buildRecord) fields() []any {
	fields := []any{r.key, r.builder, r.date, r.state}
	if r.unusual != (unusual{}) {
		fields = append(fields, r.unusual)
	}
	return fields
}

// AddBuilder adds the builds of a builder.
func (x *Index) AddBuilder(b Builder) {
	builder := builderRecord{Name: b.Name, Page: b.Page, URL: sharedURL(b.Builds)}
	if len(b.Older) > 0 {
		byNumber := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
		builder.Older = []string{slices.MinFunc(b.Older, byNumber), slices.MaxFunc(b.Older, byNumber)}
	}
	for _, build := range b.Builds {
		record := buildRecord{date: build.Date, builder: len(x.builders), state: withoutFailure}
		var file string
		if build.Page != "" {
			record.state = withPage
			builder.Folder, file = path.Split(build.Page)
		} else if build.HasFailure {
			record.state = tooOld
		}
		for _, key := range keysOf(build) {
			record.key = key
			record.unusual = unusual{
				Number: unless(build.Number, key), File: unless(file, key+".html"),
				URL: unless(strings.TrimPrefix(build.URL, builder.URL), key),
			}
			x.builds = append(x.builds, record)
		}
	}
	x.builders = append(x.builders, builder)
}

// unless returns a value, or "" if the value is the usual one.
func unless(value, usual string) string {
	if value == usual {
		return ""
	}
	return value
}

const urlSeparators = "/?#&="

// keysOf returns a build's number. If the URL does not contain the number, the last id in the URL is a second key.
func keysOf(build Build) []string {
	keys := []string{strings.ToLower(build.Number)}
	parts := strings.FieldsFunc(strings.ToLower(build.URL), func(r rune) bool { return strings.ContainsRune(urlSeparators, r) })
	if slices.Contains(parts, keys[0]) {
		return keys
	}
	for _, part := range slices.Backward(parts) {
		if strings.ContainsFunc(part, unicode.IsDigit) {
			return append(keys, part)
		}
	}
	return keys
}

// sharedURL returns how the URLs of some builds start, such as "https://ci.example.org/job/linux/".
func sharedURL(builds []Build) string {
	shared, isFirst := "", true
	for _, build := range builds {
		if build.URL == "" {
			continue
		}
		if isFirst {
			shared, isFirst = build.URL, false
		}
		// The last part of a URL is the build's own, even if there is only one build.
		for shared != "" && !strings.HasPrefix(build.URL[:len(build.URL)-1], shared) {
			shared = shared[:strings.LastIndexAny(shared[:len(shared)-1], urlSeparators)+1]
		}
	}
	return shared
}
