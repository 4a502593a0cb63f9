package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"flakeboard/internal/text/plain"
	"flakeboard/internal/text/secret"
)

// Error is a mistake in site.toml.
type Error struct {
	Path string
	// Line is zero where the mistake concerns the whole file.
	Line int
	// Message says what is wrong, and the likely fix.
	Message string
}

func (e *Error) Error() string {
	// Messages quote the file, into which someone may have pasted a token.
	message := secret.NewMasker(nil).Mask(plain.Line(e.Message))
	if e.Line == 0 {
		return e.Path + ": " + message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, message)
}

// likeliest returns the choice that word is most likely a slip for, or "".
func likeliest(word string, choices []string) string {
	word = strings.ReplaceAll(strings.ToLower(word), "-", "_")
	best, bestDistance := "", min(len(word)/3, 2)+2
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(word, choice); distance < min(bestDistance, len(choice)) {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// suggest names the likeliest choice, or else all of them. Synonyms map other words to choices.
func suggest(word string, choices []string, synonyms map[string]string) string {
	if choice := meant(word, choices, synonyms); choice != "" {
		return fmt.Sprintf("did you mean %q?", choice)
	}
	return "use one of " + strings.Join(choices, ", ")
}

func meant(word string, choices []string, synonyms map[string]string) string {
	for _, choice := range choices {
		if synonyms[strings.ToLower(word)] == choice {
			return choice
		}
	}
	return likeliest(word, choices)
}
