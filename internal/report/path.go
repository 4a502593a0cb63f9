package report

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// These rules are promised: people link to the pages from their issues.
const (
	maxSlug    = 60
	hashDigits = 10
)

// takenSlug matches Windows' device names, a folder's own page, and what could pass for a slug with its hash.
var takenSlug = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d|index)$|(^|-)[0-9a-f]{10}$`)

// pagePath is where the page of a named subject lives. It depends on the name
// alone, and is safe on Windows and on disks that are blind to case. A name that
// is not already such a file name gets a hash, so that no two share a page.
func pagePath(folder, name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	})
	slug := strings.Join(words, "-")
	// The end of a long name tells more than its start.
	slug = strings.TrimPrefix(slug[max(0, len(slug)-maxSlug):], "-")
	if slug != name || slug == "" || takenSlug.MatchString(slug) {
		sum := sha256.Sum256([]byte(name))
		slug = strings.TrimPrefix(slug+"-"+hex.EncodeToString(sum[:])[:hashDigits], "-")
	}
	return folder + "/" + slug + ".html"
}
