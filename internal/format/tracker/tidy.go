package tracker

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"flakeboard/internal/history"
	"flakeboard/internal/text/plain"
)

// tidy makes an issue read the same from every format, and drops what must not be published.
func tidy(issue history.Issue) history.Issue {
	issue.URL = pageAddress(issue.URL)
	issue.Number = cmp.Or(issue.Number, numberIn(issue.URL))
	issue.Title = tidyLine(issue.Title)
	issue.Labels = tidyList(issue.Labels)
	issue.Assignees = tidyList(slices.DeleteFunc(issue.Assignees, isNobody))
	issue.State, issue.StateReason = stateOf(issue)
	if issue.State == "open" {
		issue.Closed = time.Time{}
	}
	for i, post := range issue.Posts {
		issue.Posts[i].Author = tidyLine(post.Author)
		// A copy, so that the issue does not keep the whole export in memory.
		issue.Posts[i].Text = strings.Clone(strings.TrimSpace(scrub(ordinarySpaces(plain.Text(post.Text)))))
	}
	sortComments(issue.Posts)
	return issue
}

func tidyLine(text string) string { return strings.Join(strings.Fields(scrub(plain.Line(text))), " ") }

func tidyList(names []string) []string {
	for i, name := range names {
		names[i] = tidyLine(name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// placeholder is an account to which a tracker assigns what nobody has taken.
var placeholder = regexp.MustCompile(`(?i)^(?:nobody\b|unassigned|not yet assigned)`)

func isNobody(name string) bool {
	name = strings.TrimSpace(name)
	return isNothing(name) || placeholder.MatchString(name)
}

// stateOf converts a tracker's status and resolution. One field may give both, as the status "Won't Do" does.
func stateOf(issue history.Issue) (state, reason string) {
	reason = cmp.Or(history.StateReasonOf(issue.StateReason), history.StateReasonOf(issue.State))
	switch plain.Fold(issue.State) {
	case "closed", "resolved", "verified":
	case "open", "opened", "new", "reopened", "assigned", "confirmed", "unconfirmed", "inprogress", "todo", "backlog",
		"incomplete", "deferred":
		return "open", ""
	default:
		if reason == "" && issue.Closed.IsZero() {
			return "", ""
		}
	}
	// A label is more reliable here: GitHub's reason defaults to "completed", and GitLab's CSV has no reason.
	for _, label := range issue.Labels {
		switch plain.Fold(label[strings.LastIndexAny(label, ":/")+1:]) {
		case "duplicate":
			return "closed", history.Duplicate
		case "wontfix", "invalid", "notplanned":
			if reason != history.Duplicate {
				reason = history.NotPlanned
			}
		}
	}
	return "closed", reason
}

var (
	mailAddress = regexp.MustCompile(`(?i)(?:mailto:)?[\pL\d._%+=-]+@[\pL\d-]+(?:\.[\pL\d-]+)*\.[a-z]{2,}\b|` +
		`<[\w.+-]+ at [\w-]+(?:\.[\w-]+)+>`)
	listLink = regexp.MustCompile(`(?i)https?://[^\s<>"]*` +
		`(?:unsubscribe|opt-?out|/listinfo/|/mailman/options/|/notifications/beacon/)[^\s<>")]*`)
	image = regexp.MustCompile(`(?i)<img\s[^>]*>|!\[[^\]]*\]\([^)]*\)`)
)

// scrub takes out mail addresses, links that change a subscription, and images, which may be tracking pixels.
func scrub(text string) string {
	if strings.Contains(text, "![") || strings.Contains(text, "<img") || strings.Contains(text, "<IMG") {
		text = image.ReplaceAllString(text, "")
	}
	var scrubbed strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "://") {
			line = listLink.ReplaceAllString(line, "[link]")
		}
		if strings.Contains(line, "@") || strings.Contains(line, " at ") && strings.Contains(line, "<") {
			line = mailAddress.ReplaceAllString(line, "[address]")
		}
		scrubbed.WriteString(line)
	}
	return scrubbed.String()
}
