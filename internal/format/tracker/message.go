package tracker

import (
	"regexp"
	"strings"

	"flakeboard/internal/history"
)

// message is a mail about an issue, without a table of fields. Its subject identifies the issue.
type message struct {
	subject string
	reply   bool
	history.Post
}

var (
	replyPrefix = regexp.MustCompile(`(?i)^\s*(?:\[[^\]]*\]\s*)?(?:re|aw):`)
	// subjectPrefix is what lists and trackers put before a title. A tag such as "[flang]" is the title's own.
	subjectPrefix = regexp.MustCompile(`(?i)^(?:\s*(?:re:|aw:|fwd?:|` +
		`\[(?:[\w.-]+/[\w.-]+|(?:\w+-)?(?:bugs|dev|devel|issues|commits|users))\]))*\s*`)
	bugTag      = regexp.MustCompile(`(?i)^(?:\[[^\]]*\]\s*)?\[(?:bug|issue) #?(\d+)\]\s*(?:new:)?`)
	gitHubTag   = regexp.MustCompile(`\((Issue |PR )?#(\d+)\)\s*$`)
	linkToIssue = regexp.MustCompile(`https?://[^\s<>]+/(?:issues/|pull/|show_bug\.cgi\?id=)\d+`)
	footer      = regexp.MustCompile(`(?m)^(?:(?:-- ?|—)\n+)?(?:Reply to this email directly|` +
		`You are receiving this (?:mail )?because|-+ next part -+$|_{20,}\n.* mailing list|To unsubscribe)`)
	sender = regexp.MustCompile(`^"?([^"<@]+?)"?\s*<|\(([^@()]+)\)\s*$|^([^@<]+)$`)
)

func (m message) isReply() bool { return m.reply || replyPrefix.MatchString(m.subject) }

func (r *parser) addMessage(m message) {
	about, isPull := m.issue()
	if isPull || about.number == 0 && about.title == "" {
		return
	}
	if end := footer.FindStringIndex(m.Text); end != nil {
		m.Text = m.Text[:end[0]]
	}
	// A mail that repeats an earlier mail's subject is a comment, whatever its headers say.
	if r.threadOf[about] != nil || m.isReply() {
		r.comment(about, m.Post)
	} else {
		r.thread(about).Opened = m.Time
		r.thread(about).Posts[0] = m.Post
	}
}

func (m message) issue() (about reference, isPull bool) {
	title := subjectPrefix.ReplaceAllString(strings.TrimSpace(m.subject), "")
	if tag := bugTag.FindStringSubmatch(title); tag != nil {
		about.number, _ = parseNumber(tag[1])
		title = title[len(tag[0]):]
	} else if tag := gitHubTag.FindStringSubmatch(title); tag != nil {
		about.number, _ = parseNumber(tag[2])
		title = strings.TrimSuffix(title, tag[0])
		isPull = tag[1] == "PR "
	}
	about.title = tidyLine(title)
	for _, link := range linkToIssue.FindAllString(m.Text, -1) {
		if about.number != 0 && numberIn(link) == about.number {
			about.url = link
		}
	}
	return about, isPull
}

// senderName returns the name in a From header, and never the address.
func senderName(from string) string {
	match := sender.FindStringSubmatch(strings.TrimSpace(from))
	if match == nil {
		return ""
	}
	name, _, _ := strings.Cut(match[1]+match[2]+match[3], " via ")
	if strings.Contains(name, " at ") { // an archive's way to write an address
		return ""
	}
	return name
}
