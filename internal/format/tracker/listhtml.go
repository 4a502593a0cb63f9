package tracker

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"flakeboard/internal/history"
)

// A tracker's mail is a table of fields and then the report in a <pre>. LLVM's
// mailer escapes neither, so an HTML parser would lose "<eof>" and "vector<int>".
var (
	firstField  = regexp.MustCompile(`(?i)<th[^>]*>\s*(?:Issue|Bug ID)\s*</th>`)
	field       = regexp.MustCompile(`(?is)<th[^>]*>\s*([^<]*?)\s*</th>\s*<td[^>]*>(.*?)</td>`)
	reportStart = regexp.MustCompile(`(?i)<pre[^>]*>`)
	reportEnd   = regexp.MustCompile(`(?i)</pre>`)
	anchor      = regexp.MustCompile(`(?i)<a\s[^>]*>|</a>|<span\s[^>]*>|</span>`)
	href        = regexp.MustCompile(`(?i)href=["']?([^\s"'>]+)`)
	entity      = regexp.MustCompile(`&#?\w+;`)

	// archivedMail is the page that Mailman's archive makes of one mail.
	archivedMail = regexp.MustCompile(`(?is)<h1>(.*?)</h1>\s*<b>(.*?)</b>.*?<i>(.*?)</i>` +
		`.*?<!--beginarticle-->(.*?)<!--endarticle-->`)
)

const (
	articleMark = "<!--beginarticle-->"
	// escapedField appears if a mail archive shows a mail's HTML as source text.
	escapedField = "&lt;th&gt;Issue&lt;/th&gt;"
)

var errCutOffMail = errors.New("the mail is cut off; save it again")

func isListHTML(head string) bool {
	return strings.HasPrefix(head, "<") &&
		(firstField.MatchString(head) || strings.Contains(head, articleMark) || strings.Contains(head, escapedField))
}

func readListHTML(r *parser, text string) error {
	if !firstField.MatchString(text) && strings.Contains(text, escapedField) {
		text = ordinarySpaces(visibleText(strings.ReplaceAll(text, "\n", "")))
	}
	starts := firstField.FindAllStringIndex(text, -1)
	if len(starts) == 0 {
		return readArchivedMail(r, text)
	}
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		issue, err := tabledIssue(text[start[0]:end])
		if err != nil {
			return fmt.Errorf("line %d: %w", lineAt(text, end-1), err)
		}
		r.add(issue)
	}
	return nil
}

func tabledIssue(text string) (history.Issue, error) {
	start, ends := reportStart.FindStringIndex(text), reportEnd.FindAllStringIndex(text, -1)
	if start == nil || len(ends) == 0 || ends[len(ends)-1][0] < start[1] {
		return history.Issue{}, errCutOffMail
	}
	issue := history.Issue{Posts: []history.Post{{Text: literal(text[start[1]:ends[len(ends)-1][0]])}}}
	for _, match := range field.FindAllStringSubmatch(text[:start[0]], -1) {
		switch value := literal(match[2]); strings.ToLower(match[1]) {
		case "issue", "bug id":
			issue.Number, _ = parseNumber(value)
			if link := href.FindStringSubmatch(match[2]); link != nil {
				issue.URL = html.UnescapeString(link[1])
			}
		case "summary":
			issue.Title = value
		case "labels", "keywords":
			issue.Labels = splitNames(value)
		case "assignees", "assignee":
			if !isNobody(value) {
				issue.Assignees = splitNames(value)
			}
		case "reporter":
			issue.Posts[0].Author = value
		}
	}
	if issue.Title == "" {
		return issue, errors.New("the mail's table has no Summary; save it again")
	}
	return issue, nil
}

// literal returns the original of text that a mailer may have escaped. Text with a bare "<" was not escaped.
func literal(text string) string {
	if unlinked := anchor.ReplaceAllString(text, ""); !strings.Contains(unlinked, "<") {
		text = entity.ReplaceAllStringFunc(unlinked, html.UnescapeString)
	}
	return strings.TrimSpace(text)
}

func readArchivedMail(r *parser, text string) error {
	page := archivedMail.FindStringSubmatch(text)
	if page == nil {
		return fmt.Errorf("line %d: %w", lineAt(text, len(text)-1), errCutOffMail)
	}
	times := dateReader{order: r.order}
	sent := times.read(page[3]) // a date in the list's own language is only left out
	post := history.Post{Author: senderName(visibleText(page[2])), Time: sent, Text: visibleText(page[4])}
	r.addMessage(message{subject: visibleText(page[1]), Post: post})
	return nil
}

// visibleText returns the text of real HTML, with its line breaks.
func visibleText(markup string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for hidden := false; ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return text.String()
		case html.TextToken:
			if !hidden {
				text.Write(tokens.Text())
			}
		default:
			tag, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && slices.Contains([]string{"script", "style", "title"}, string(tag))
			text.WriteString(breaks[string(tag)])
		}
	}
}

var breaks = map[string]string{"br": "\n", "p": "\n", "div": "\n", "li": "\n", "tr": "\n", "pre": "\n", "td": " "}
