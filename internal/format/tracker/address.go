package tracker

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var (
	apiAddress   = regexp.MustCompile(`^(https?://)(?:api\.([^/]+)|([^/]+)/api/v3)/repos/`)
	issueAddress = regexp.MustCompile(`^https?://(?:www\.)?(.*?)(?:/-)?/` +
		`(?:issues/|work_items/|pulls?/|merge_requests/|show_bug\.cgi\?id=)(\d+)`)
	pullAddress = regexp.MustCompile(`/(?:pulls?|merge_requests)/\d+`)
)

// pageAddress returns the address of an issue's page, or nothing if it is not an http or https one.
func pageAddress(address string) string {
	parsed, err := url.Parse(apiAddress.ReplaceAllString(strings.TrimSpace(address), "$1$2$3/"))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		return ""
	}
	parsed.User, parsed.Fragment = nil, ""
	return parsed.String()
}

func isPullRequest(address string) bool { return pullAddress.MatchString(address) }

// repository is the part of an issue's address that all of its tracker's issues share.
func repository(address string) string {
	if match := issueAddress.FindStringSubmatch(address); match != nil {
		return strings.ToLower(match[1])
	}
	_, rest, _ := strings.Cut(strings.ToLower(address), "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// numberIn returns the issue's number in its address, or zero.
func numberIn(address string) int {
	match := issueAddress.FindStringSubmatch(address)
	if match == nil {
		return 0
	}
	number, _ := parseNumber(match[2])
	return number
}

// issueNumber allows for "#501", and for what a spreadsheet makes of a number: "147,309" and "501.0".
var issueNumber = regexp.MustCompile(`^'?#?(\d{1,3}(?:[,.' \x{202f}]\d{3})+|\d+)(?:[.,]0{1,2})?$`)

func parseNumber(text string) (int, bool) {
	match := issueNumber.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, false
	}
	number, err := strconv.ParseInt(notInSlug.ReplaceAllString(match[1], ""), 10, 32)
	if err != nil {
		return 0, false
	}
	return int(number), true
}
