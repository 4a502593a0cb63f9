package csvhistory

import (
	"cmp"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/format/csvfile"
	"flakeboard/internal/history"
	"flakeboard/internal/text/dates"
)

// buildKey is what the rows of one build share. time is set only where there is no number.
type buildKey struct{ builder, platform, number, time string }

// buildOf finds or creates a row's build, and adds the row's facts to that build.
func (t *table) buildOf(row csvfile.Row, facts layout.Facts, test uint32) (*build, error) {
	timeText := t.columns.timeText(row)
	key := buildKey{strings.ToLower(facts.Builder), strings.ToLower(facts.Platform), facts.Build, ""}
	if key.number == "" {
		if key.time = timeText; timeText == "" {
			return nil, errors.New("the row has neither a build nor a time")
		}
	}
	when, err := t.parseTime(t.byKey[key], timeText, row.Line)
	if err != nil {
		return nil, err
	}
	var b *build
	if i := slices.IndexFunc(t.byKey[key], func(b *build) bool { return b.accepts(facts, when, test) }); i >= 0 {
		b = t.byKey[key][i]
	} else {
		b = &build{attempts: map[int]*attempt{}}
		t.byKey[key] = append(t.byKey[key], b)
		t.builds = append(t.builds, b)
	}
	if b.facts.Builder != facts.Builder || b.facts.Platform != facts.Platform {
		t.spellings[key.builder] = max(t.spellings[key.builder], facts.Builder)
		t.spellings[key.platform] = max(t.spellings[key.platform], facts.Platform)
	}
	if b.facts.URL == "" || b.facts.Worker == "" {
		for _, field := range [...]layout.Field{layout.URL, layout.Worker} {
			_ = facts.Set(field, row.Cell(t.columns.fields[field]), dates.Unsettled) // These two are never wrong.
		}
	}
	b.facts = b.facts.Or(facts)
	b.start = b.start.earliest(when)
	return b, nil
}

// parseTime parses a row's time. It reuses the result if a candidate build's previous row had the same text.
func (t *table) parseTime(candidates []*build, text string, line int) (timestamp, error) {
	for _, b := range candidates {
		if b.start.text == text && text != "" {
			return b.start, nil
		}
	}
	return t.dateParser.parse(text, line)
}

// accepts reports whether a row belongs to this build. Different builds can share a key. If they were merged, a failure
// in one build and a pass in the other would look like a retry.
func (b *build) accepts(facts layout.Facts, when timestamp, test uint32) bool {
	agree := func(x, y string) bool { return x == y || x == "" || y == "" }
	// If rows have only a date and no build number, a test's second result belongs to that day's second build.
	ranAgain := facts.Build == "" && when.isWholeDay() && b.has(facts.Attempt, test)
	// Build numbers start again when a job is recreated.
	reused := facts.Attempt == b.facts.Attempt && !b.start.isNear(when) && len(b.attempts) == 1
	return !ranAgain && !reused && agree(b.facts.Revision, facts.Revision) &&
		agree(b.facts.Branch, facts.Branch) && agree(b.facts.Change, facts.Change)
}

// assignEpochs keeps builds with the same number apart, by giving an Epoch to each build after the first.
func assignEpochs(builds []history.Build) {
	alike := map[buildKey][]*history.Build{}
	for i := range builds {
		b := &builds[i]
		key := buildKey{builder: b.Builder, platform: b.Platform, number: b.Number}
		alike[key] = append(alike[key], b)
	}
	code := func(b *history.Build) string { return b.Revision + " " + b.Branch + " " + b.Change }
	for _, same := range alike {
		slices.SortStableFunc(same, func(a, b *history.Build) int {
			return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(code(a), code(b)))
		})
		repeats := map[string]int{}
		for _, b := range same[1:] {
			repeats[code(b)]++
			b.Epoch = int64(crc32.ChecksumIEEE([]byte(code(b)+strconv.Itoa(repeats[code(b)])))) + 1
		}
	}
}
