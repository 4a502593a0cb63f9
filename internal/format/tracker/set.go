package tracker

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"flakeboard/internal/history"
)

// Set holds each issue once, however many exports have it, and gives it its key.
//
// The key is the issue's number, so that exports with and without URLs merge. If a second repository has the same
// number, that issue's key also includes the repository's name. An issue without a number gets a key from its title.
type Set struct {
	issues []history.Issue
	byKey  map[string]int
}

// NewSet returns a set of issues that already have keys. Those keys do not change.
func NewSet(known []history.Issue) *Set {
	s := &Set{issues: known, byKey: make(map[string]int, len(known))}
	for i, issue := range known {
		s.byKey[issue.Key] = i
	}
	return s
}

// Add merges an issue into the set.
func (s *Set) Add(issue history.Issue) {
	issue.Key = s.keyOf(issue)
	if i, ok := s.byKey[issue.Key]; ok {
		s.issues[i] = merge(s.issues[i], issue)
	} else {
		s.byKey[issue.Key] = len(s.issues)
		s.issues = append(s.issues, issue)
	}
}

// All returns the issues in the order in which they first came.
func (s *Set) All() []history.Issue { return s.issues }

func (s *Set) keyOf(issue history.Issue) string {
	if issue.Number == 0 {
		return cmp.Or(issue.Key, slug(issue.Title))
	}
	key := strconv.Itoa(issue.Number)
	if i, taken := s.byKey[key]; taken && !sameRepository(s.issues[i], issue) {
		return key + "-" + slug(repository(issue.URL))
	}
	return key
}

// sameRepository allows for a repository that was renamed between two exports.
func sameRepository(a, b history.Issue) bool {
	return a.URL == "" || b.URL == "" || repository(a.URL) == repository(b.URL) ||
		!a.Opened.IsZero() && a.Opened.Equal(b.Opened) && a.Title == b.Title
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug returns the start of a text in a form that is safe in a path, followed by a hash of the whole text.
func slug(text string) string {
	text = strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(text), " ")))
	words := strings.TrimLeft(notInSlug.ReplaceAllString(text, "-"), "-")
	hash := sha256.Sum256([]byte(text))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", strings.TrimRight(words[:min(len(words), 48)], "-"), hash[:4]), "-")
}
