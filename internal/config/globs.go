package config

import (
	"path"
	"strings"
)

// Globs are checked patterns for names. Unlike in a path, * also matches a slash.
type Globs []string

// Match reports whether any pattern matches the whole name.
func (g Globs) Match(name string) bool {
	name = hideSlashes(name)
	for _, pattern := range g {
		if ok, _ := path.Match(hideSlashes(pattern), name); ok {
			return true
		}
	}
	return false
}

func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
