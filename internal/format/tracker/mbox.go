package tracker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"regexp"
	"strings"

	mime "github.com/emersion/go-message"
	"golang.org/x/net/html/charset"

	"flakeboard/internal/history"
	"flakeboard/internal/text/textfile"
)

// maxPartDepth is how deep the parts of a mail may nest.
const maxPartDepth = 8

var (
	envelope    = regexp.MustCompile(`(?m)^From \S.* \d\d?:\d\d.*\d{4}.*\n?`)
	mailHeaders = regexp.MustCompile(`^(?:[\w-]+:.*\n(?:[ \t].*\n)*)+`)
	escapedFrom = regexp.MustCompile(`(?m)^>(>*From )`)
)

// isMailbox recognises an mbox file, or a single saved mail.
func isMailbox(head string) bool {
	headers := "\n" + strings.ToLower(mailHeaders.FindString(head))
	firstLine, _, _ := strings.Cut(head, "\n")
	return envelope.MatchString(firstLine) ||
		strings.Contains(headers, "\nfrom:") && strings.Contains(headers, "\nsubject:")
}

// The library takes its charsets only through this variable.
func init() {
	mime.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if _, name := charset.Lookup(label); name == "windows-1252" {
			return text, nil // Latin-1 is left to textfile.String, as the mailbox may have been saved again as UTF-8.
		}
		return charset.NewReaderLabel(label, text)
	}
}

// readMailbox takes the file's own bytes, since each mail declares its charset.
func readMailbox(r *parser, text string) error {
	// Each mail lies between two envelope lines. A single saved mail has no envelope line.
	start := 0
	for _, next := range append(envelope.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if mail := strings.TrimSpace(text[start:next[0]]); mail != "" || start > 0 && next[0] == len(text) {
			if err := r.readMail(escapedFrom.ReplaceAllString(mail, "$1")); err != nil {
				return fmt.Errorf("the mail at line %d: %w", lineAt(text, start), err)
			}
		}
		start = next[1]
	}
	return nil
}

func (r *parser) readMail(text string) error {
	// With an unknown charset or transfer encoding, the mail is still read as it stands.
	entity, _ := mime.Read(strings.NewReader(text + "\n"))
	if entity == nil || entity.Header.Len() == 0 {
		return errors.New("its headers are cut off or damaged; save the mailbox again")
	}
	plainText, html, err := textParts(entity)
	if err != nil {
		return fmt.Errorf("its text is cut off or damaged (%w); save the mailbox again", err)
	}
	header := func(key string) string {
		value, _ := entity.Header.Text(key) // What cannot be decoded stays as it is.
		return textfile.String([]byte(value))
	}
	sent, _ := mail.ParseDate(header("Date")) // An issue needs no date.
	m := message{subject: header("Subject"), reply: header("In-Reply-To") != ""}
	m.Post = history.Post{Author: senderName(header("From")), Time: sent.UTC()}
	m.Text = cmp.Or(plainText, visibleText(html))
	table := firstField.FindStringIndex(html)
	if table == nil || m.isReply() {
		r.addMessage(m)
		return nil
	}
	issue, err := tabledIssue(html[table[0]:])
	if err == nil {
		issue.Opened, issue.Posts[0].Time = m.Time, m.Time
		r.add(issue)
	}
	return err
}

// textParts returns the first plain and the first HTML part of a mail.
func textParts(entity *mime.Entity) (plainText, html string, err error) {
	first := map[string]string{}
	err = entity.Walk(func(path []int, part *mime.Entity, _ error) error {
		if len(path) > maxPartDepth {
			return fmt.Errorf("parts nest more than %d deep", maxPartDepth)
		}
		kind, _, _ := part.Header.ContentType()
		kind, _, _ = strings.Cut(kind, ";") // Parameters that cannot be read are left on.
		if kind != "text/plain" && kind != "text/html" || first[kind] != "" {
			return nil
		}
		text, err := io.ReadAll(part.Body)
		first[kind] = textfile.String(text)
		return err
	})
	return first["text/plain"], first["text/html"], err
}
