package issuefacts

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// buildPage knows the pages of Buildbot, Jenkins, GitHub Actions, Buildkite and GitLab, up to the build's number.
var buildPage = regexp.MustCompile(`^https?://[^\s@]+?(?:[/#]builders/([^/]+)/builds|/job/([^/]+)|/actions/runs|` +
	`/([^/]+)/builds|/-/(?:jobs|pipelines))/(\d+)\b`)

func (t *text) buildLinks() []BuildLink {
	var links []BuildLink
	for i := range t.sentences {
		s := &t.sentences[i]
		for j, word := range s.tokens {
			if !strings.HasPrefix(word.text, "http") || len(links) == maxMentions {
				continue
			}
			link, ok := parseBuildLink(word.text)
			if ok && !slices.ContainsFunc(links, func(known BuildLink) bool { return known.URL == link.URL }) {
				link.Quote = s.quoteAt(j)
				link.Posted = s.time
				link.passed = word.polarity == notFailing
				links = append(links, link)
			}
		}
	}
	return links
}

func parseBuildLink(address string) (BuildLink, bool) {
	match := buildPage.FindStringSubmatch(address)
	if match == nil {
		return BuildLink{}, false
	}
	builder := match[1] + match[2] + match[3]
	if name, err := url.PathUnescape(builder); err == nil {
		builder = quote(name, 0)
	}
	return BuildLink{URL: match[0], Builder: builder, Number: match[4]}, true
}

// server is a link without its number, spelt alike for http and https and for each version of Buildbot.
func (b BuildLink) server() string {
	_, address, _ := strings.Cut(strings.TrimSuffix(b.URL, b.Number), "://")
	parts := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return r == '/' || r == '#' })
	return strings.Join(parts, "/")
}
