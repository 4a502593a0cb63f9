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
	for i, label := range issue.Labels {
		issue.Labels[i] = tidyLine(label)
	}
	slices.Sort(issue.Labels)
	issue.Labels = slices.DeleteFunc(slices.Compact(issue.Labels), func(label string) bool { return label == "" })
	issue.State = stateOf(issue.State, issue.Closed)
	issue.StateReason = strings.ToLower(tidyLine(issue.StateReason))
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

func stateOf(state string, closed time.Time) string {
	switch plain.Fold(state) {
	case "closed", "resolved", "done", "fixed", "verified", "completed", "wontfix", "duplicate", "invalid":
		return "closed"
	case "open", "opened", "new", "reopened", "assigned", "confirmed", "unconfirmed", "inprogress", "todo", "backlog":
		return "open"
	}
	if closed.IsZero() {
		return ""
	}
	return "closed"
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
