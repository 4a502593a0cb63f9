package tracker

import (
	"regexp"
	"strings"

	"flakeboard/internal/history"
)

const poster = `\[(\pL[\pL\d._@+-]*(?: \pL[\pL.'-]*){0,2}(?:\[bot\])?|\d+\pL[\pL\d_-]*)\]:?`

var (
	postHeading = regexp.MustCompile(`^` + poster + `$`)
	threadStart = regexp.MustCompile(`^[^\n]+\n\s*` + poster + `[ \t]*(?:\n|$)`)
	// settingsStart matches an INI or TOML file, whose sections could be mistaken for posts.
	settingsStart = regexp.MustCompile(`^[^\n]+\n\s*\[[^\n]+\n\s*[\w.-]+ ?=`)
)

func isThread(head string) bool {
	return threadStart.MatchString(head) && !settingsStart.MatchString(head)
}

// readThread reads a title line, and then posts that are each headed "[name]".
func readThread(r *parser, text string) error {
	title, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	// If headings follow blank lines, a bracketed line with no blank line before it is part of a post.
	firstLine, _, _ := strings.Cut(rest, "\n")
	spaced := strings.TrimSpace(firstLine) == ""

	var posts []history.Post
	var start, end int
	fenced := false
	afterBlank := true
	for line := range strings.Lines(rest) {
		end += len(line)
		line = strings.TrimSpace(line)
		fenced = fenced != (strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1)
		if heading := postHeading.FindStringSubmatch(line); heading != nil && !fenced && (afterBlank || !spaced) {
			posts = append(posts, history.Post{Author: heading[1]})
			start = end
		} else if len(posts) > 0 {
			posts[len(posts)-1].Text = rest[start:end]
		}
		afterBlank = line == ""
	}
	if len(posts) == 0 {
		return ErrUnknownFormat
	}
	r.add(history.Issue{Title: strings.TrimPrefix(title, "# "), Posts: posts})
	return nil
}
