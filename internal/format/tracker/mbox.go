package tracker

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"flakeboard/internal/history"
	"flakeboard/internal/text/textfile"
)

// maxPartDepth is how deep the parts of a mail may nest.
const maxPartDepth = 8

var (
	envelope    = regexp.MustCompile(`^From \S.* \d\d?:\d\d.*\d{4}`)
	mailHeaders = regexp.MustCompile(`^(?:[\w-]+:.*\n(?:[ \t].*\n)*)+`)
	escapedFrom = regexp.MustCompile(`(?m)^>(>*From )`)
)

// isMailbox also knows one mail that was saved by itself.
func isMailbox(head string) bool {
	headers := "\n" + strings.ToLower(mailHeaders.FindString(head))
	return envelope.MatchString(head) || strings.Contains(headers, "\nfrom:") && strings.Contains(headers, "\nsubject:")
}

func readMailbox(r *reading, text string) error {
	start, end := 0, 0
	flush := func() error {
		if err := r.message(text[start:end]); err != nil {
			return fmt.Errorf("the mail at line %d: %w", lineAt(text, start), err)
		}
		return nil
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "From ") && envelope.MatchString(line) {
			if strings.TrimSpace(text[start:end]) != "" {
				if err := flush(); err != nil {
					return err
				}
			}
			start = end + len(line)
		}
		end += len(line)
	}
	return flush()
}

func (r *reading) message(text string) error {
	message, err := mail.ReadMessage(strings.NewReader(escapedFrom.ReplaceAllString(strings.TrimLeft(text, " \t\n"), "$1")))
	if err != nil {
		return errors.New("its headers are cut off or damaged; save the mailbox again")
	}
	var content mailContent
	if err := content.read(textproto.MIMEHeader(message.Header), message.Body, 0); err != nil {
		return fmt.Errorf("its text is cut off or damaged (%w); save the mailbox again", err)
	}
	sent, _ := message.Header.Date() // an issue needs no date
	post := history.Post{Author: senderName(decodeHeader(message.Header.Get("From"))), Time: sent.UTC()}
	l := letter{subject: decodeHeader(message.Header.Get("Subject")), reply: message.Header.Get("In-Reply-To") != "", Post: post}
	if table := firstField.FindStringIndex(content.html); table != nil && !l.isReply() {
		issue, err := tabledIssue(content.html[table[0]:])
		if err == nil {
			issue.Opened, issue.Posts[0].Time = post.Time, post.Time
			r.add(issue)
		}
		return err
	}
	l.Text = cmp.Or(content.plain, visibleText(content.html))
	r.mail(l)
	return nil
}

func decodeHeader(value string) string {
	decoder := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	if decoded, err := decoder.DecodeHeader(value); err == nil {
		return decoded
	}
	return value
}

// mailContent holds the first plain and the first HTML part of a mail.
type mailContent struct{ plain, html string }

func (c *mailContent) read(header textproto.MIMEHeader, body io.Reader, depth int) error {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	var err error
	switch {
	case depth > maxPartDepth:
		return fmt.Errorf("parts nest more than %d deep", maxPartDepth)
	case strings.HasPrefix(kind, "multipart/"):
		return c.readParts(multipart.NewReader(body, parameters["boundary"]), depth)
	case kind == "text/html" && c.html == "":
		c.html, err = decodePart(body, header.Get("Content-Transfer-Encoding"), parameters["charset"])
	case (kind == "text/plain" || kind == "") && c.plain == "":
		c.plain, err = decodePart(body, header.Get("Content-Transfer-Encoding"), parameters["charset"])
	}
	return err
}

func (c *mailContent) readParts(parts *multipart.Reader, depth int) error {
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { // a wrapped EOF means that the mail is cut off
			return nil
		} else if err != nil {
			return err
		}
		if err := c.read(part.Header, part, depth+1); err != nil {
			return err
		}
	}
}

func decodePart(body io.Reader, transfer, label string) (string, error) {
	switch strings.ToLower(transfer) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return "", err
	}
	if encoding, name := charset.Lookup(label); encoding != nil && name != "utf-8" && !utf8.Valid(data) {
		data, err = encoding.NewDecoder().Bytes(data)
	}
	return textfile.String(data), err
}
