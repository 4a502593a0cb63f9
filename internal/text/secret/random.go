package secret

import (
	"regexp"
	"strings"
	"sync"

	"flakeboard/internal/text/plain"
)

// findRandom finds long random-looking strings, such as a key of a service that has no shape here.
// Hexadecimal strings are left, because a key of that form cannot be told from a commit hash or a checksum.
func findRandom(s string) []span {
	var spans []span
	for start := 0; start < len(s); start++ {
		end := start
		for end < len(s) && isBase64(s[end]) {
			end++
		}
		if end-start >= shortestRandom {
			spans = appendRandom(spans, s, start, end)
		}
		start = end
	}
	return spans
}

func isBase64(c byte) bool {
	return plain.IsAlphanumeric(c) || c == '-' || c == '_' || c == '/' || c == '+'
}

// appendRandom adds the random stretches of s[start:end]. A stretch is the row of pieces with the highest score, where a
// piece is the letters and digits between two separators. So "hooks/12/x7Kq-Zp3/send" gives "x7Kq-Zp3".
func appendRandom(spans []span, s string, start, end int) []span {
	var best span
	score, bestScore := 0, 0
	for at := start; at <= end; {
		next := at
		for next < end && plain.IsAlphanumeric(s[next]) {
			next++
		}
		if bestScore == 0 {
			best.start, score = at, 0
		}
		isHash := isHexadecimal(s[at:next])
		if score += scoreOf(s[at:next]); score > bestScore && !isHash {
			best.end, bestScore = next, score
		}
		if score += separatorScore; bestScore > 0 && (score <= -leastRandomScore || isHash || next == end) {
			if bestScore >= leastRandomScore {
				if found := widen(s, best, start, end); isKey(s, found) {
					spans = append(spans, found)
				}
			}
			bestScore = 0
		}
		at = next + 1
	}
	return spans
}

// widen adds the neighbouring pieces that belong to a key although they score little, such as the "aB" of "aB/x7Kq…".
func widen(s string, found span, start, end int) span {
	const longestPiece = 12
	isPart := func(piece string) bool {
		return len(piece) < 3 || piece[1:] != strings.ToLower(piece[1:]) && piece != strings.ToUpper(piece)
	}
	if found.start > start {
		from := found.start - 1
		for from > start && found.start-from <= longestPiece && plain.IsAlphanumeric(s[from-1]) {
			from--
		}
		if piece := s[from : found.start-1]; piece != "" && len(piece) < longestPiece && isPart(piece) {
			found.start = from
		}
	}
	if found.end < end {
		to := found.end + 1
		for to < end && to-found.end <= longestPiece && plain.IsAlphanumeric(s[to]) {
			to++
		}
		if piece := s[found.end+1 : to]; piece != "" && len(piece) < longestPiece && isPart(piece) {
			found.end = to
		}
	}
	if found.start > 0 && s[found.start-1] == '\\' && strings.IndexByte("nrt", s[found.start]) >= 0 {
		found.start++ // The letter belongs to an escape.
	}
	return found
}

// isHexadecimal allows a short prefix, as in 0x7ffd5a3c1e40 and the g4bb945300bf9 of git describe.
func isHexadecimal(piece string) bool {
	const longestPrefix = 2
	return len(piece) >= shortestHash+longestPrefix && (strings.Trim(piece[longestPrefix:], "0123456789abcdef") == "" ||
		strings.Trim(piece[longestPrefix:], "0123456789ABCDEF") == "")
}

// commonPairs lists, for each letter from a to z, the letters that often follow it in English and in code.
var commonPairs = [26]string{
	"bcdgiklmnprstuvxy", "aeilorsuy", "acehiklortu", "adeiorsu", "acdefglmnpqrstvwxy", "aefilortu", "aehilnrsu", "aeiortu",
	"abcdefglmnoprstvxz", "aeosu", "aeis", "adeilostuy", "abeimopsu", "acdefgiknostuvy", "abcdfgiklmnoprstuvw", "aehiloprstu",
	"u", "acdegikmnorstuvy", "acehiklopstuy", "acehilmoprstuy", "abcdefgilmnprst", "aei", "aehior", "ceipt", "enps", "e",
}

func scoreOf(piece string) (score int) {
	for i := 1; i < len(piece); i++ {
		score += scoreOfPair(piece[i-1], piece[i])
	}
	return score
}

func scoreOfPair(a, b byte) int {
	const lowerCase = 0x20
	switch {
	case plain.IsDigit(a) && plain.IsDigit(b):
		return digitsScore
	case plain.IsDigit(a) || plain.IsDigit(b):
		return letterDigitScore
	case plain.IsLower(a) && plain.IsUpper(b):
		return humpScore
	}
	isCommon := strings.IndexByte(commonPairs[a|lowerCase-'a'], b|lowerCase) >= 0
	switch {
	case plain.IsUpper(b) && isCommon:
		return commonCapitalsScore
	case plain.IsUpper(b):
		return rareCapitalsScore
	case isCommon:
		return commonPairScore
	}
	return rarePairScore
}

// readableStart matches the start of a word whose random-looking part is no secret.
var readableStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` +
		`[@.]?_{1,3}(?:Z[NKLSTZGn\d]|R[NIC]|Q[MPF])|\?[?$\w]+@|_?\$[sS]\d|` + // Symbols of C++, Rust, Fortran, MSVC and Swift
		`(?:file://|-[IL])?/(?:tmp|var|home|Users|usr|opt|nix|private|mnt|builds?|workspace)/|[A-Za-z]:[\\/]|\.\.?/|` + // Paths
		`/?[\w.-]+(?:/[\w.+-]+)+\.[a-z]{1,4}(?:[^./\w]|$)|` + // Paths of files
		`Test[A-Z_]|test_|[^:\s]+\.\w+::|` + // Test names
		`(?i:sha\d+[-:]|h1:))`) // Checksums
})

// isKey reports whether a stretch with a high score is long and varied enough, and is not part of a readable word.
func isKey(s string, found span) bool {
	text := s[found.start:found.end]
	if len(text) < shortestRandom || !isVaried(text) {
		return false
	}
	from := max(0, found.start-longestContext)
	from += strings.LastIndexAny(s[from:found.start], " \t\r\n\"'`=(<,") + 1
	return !readableStart().MatchString(s[from:min(len(s), found.end+longestContext)])
}

// isVaried tells a key from a row of short codes, such as "nrf5340dk_nrf5340_cpuapp", and from padding.
func isVaried(text string) bool {
	const fewestDifferent, shortestMeanPiece, rarestCase = 12, 7, 10
	var seen [256]bool
	var different, lower, upper, piece, longestPiece int
	pieces := 1
	for i := range len(text) {
		c := text[i]
		if !seen[c] {
			seen[c] = true
			different++
		}
		piece++
		switch {
		case plain.IsLower(c):
			lower++
		case plain.IsUpper(c):
			upper++
		case !plain.IsDigit(c):
			piece = 0
			pieces++
		}
		longestPiece = max(longestPiece, piece)
	}
	if min(lower, upper)*rarestCase < len(text) {
		return different >= fewestDifferent && longestPiece >= shortestOneCase
	}
	return different >= fewestDifferent && len(text) >= pieces*shortestMeanPiece
}
