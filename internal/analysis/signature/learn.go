package signature

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

const (
	// minVariants lines that differ only in words seen once show that those words are values.
	minVariants = 3
	// minPlaces in the code that fail with one distinctive message have one cause.
	minPlaces = 3
	// minOneOffs messages of a test that were never seen again show that its output varies.
	minOneOffs = 6
	// maxAliases bounds the pages that lead on to a signature's.
	maxAliases = 12
)

// variant is a history.Variant, with what the history shows of it.
type variant struct {
	*history.Variant
	lines []string
	// first is the earliest failure. builds counts up to two distinct builds, and tests are in rising order.
	first  *history.FailureRecord
	start  int64
	builds int
	tests  []history.TestID
	// Variants of one group share a signature.
	group string
	// own marks a weak one that says too little to be shared with another test.
	weak, own bool
}

func (v *variant) messageLine() string { return v.lines[v.Message] }

// Learn gives each failure its signature. The rules have settled some, such as crashes. For the rest,
// the history tells which lines are boilerplate, which words of a message vary and which numbers never do.
func Learn(s *history.Snapshot) {
	byID, variants := countVariants(s)
	recurs := recurringWords(variants)
	chooseMessages(variants, recurs)
	groupByMessage(variants, recurs)
	groupOneOffs(s, variants)

	ids := map[string]history.SignatureID{}
	var groups [][]*variant
	for _, v := range variants {
		if _, ok := ids[v.group]; !ok {
			ids[v.group] = history.SignatureID(len(groups))
			groups = append(groups, nil)
		}
		groups[ids[v.group]] = append(groups[ids[v.group]], v)
	}
	signatureOf := make([]history.SignatureID, len(byID))
	for id := range byID {
		signatureOf[id] = ids[byID[id].group]
	}
	for i := range s.Failures {
		s.Failures[i].Signature = signatureOf[s.Failures[i].Variant]
	}
	s.Signatures = nameGroups(groups)
	splitByNumbers(s)
}

// countVariants returns all the variants by id, and those in use from the oldest on.
func countVariants(s *history.Snapshot) (byID []variant, used []*variant) {
	byID = make([]variant, len(s.Variants))
	for i := range s.Failures {
		f := &s.Failures[i]
		v, start := &byID[f.Variant], s.Builds[f.Build].Start
		if v.first == nil {
			*v = variant{Variant: &s.Variants[f.Variant], first: f, start: start, builds: 1}
			v.Message = -1
			v.lines, v.group, v.weak = strings.Split(v.Lines, "\n"), v.Key, v.Weak
			used = append(used, v)
		}
		if f.Build != v.first.Build {
			v.builds = 2
		}
		if start < v.start {
			v.first, v.start = f, start
		}
		if n := len(v.tests); n == 0 || v.tests[n-1] != f.Test {
			v.tests = append(v.tests, f.Test)
		}
	}
	slices.SortFunc(used, func(a, b *variant) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Lines, b.Lines))
	})
	return byID, used
}

// recurringWords returns the words that more than one build has printed. The others may be names or ids.
func recurringWords(variants []*variant) map[string]bool {
	recurs := map[string]bool{}
	seenIn := map[string]history.BuildID{}
	for _, v := range variants {
		for _, word := range wordsOf(v.Lines) {
			if build, seen := seenIn[word]; v.builds > 1 || seen && build != v.first.Build {
				recurs[word] = true
			}
			seenIn[word] = v.first.Build
		}
	}
	return recurs
}

// skeleton is a line's words without those that may be values: a few that do not recur, one or two at a time.
func skeleton(line string, recurs map[string]bool) string {
	words := wordsOf(line)
	var kept []string
	inARow := 0
	for _, word := range words {
		if inARow++; recurs[word] {
			kept = append(kept, word)
			inARow = 0
		}
		if inARow > 2 {
			return strings.Join(words, " ")
		}
	}
	if 2*len(kept) <= len(words) {
		return strings.Join(words, " ")
	}
	return strings.Join(kept, " ")
}

// groupByMessage joins the variants whose messages are the same but for values.
func groupByMessage(variants []*variant, recurs map[string]bool) {
	wordings := map[string]map[string]bool{}
	for _, v := range variants {
		if v.Message >= 0 {
			addTo(wordings, skeleton(v.messageLine(), recurs), strings.Join(wordsOf(v.messageLine()), " "))
		}
	}
	places := map[string]map[string]bool{}
	for _, v := range variants {
		if v.Message < 0 {
			continue
		}
		if v.group = skeleton(v.messageLine(), recurs); len(wordings[v.group]) < minVariants {
			v.group = strings.Join(wordsOf(v.messageLine()), " ")
		}
		if v.Basis == history.BasisMessage {
			addTo(places, v.group, v.Key)
		}
	}
	byKey := map[string]string{}
	for _, v := range variants {
		switch {
		case v.Message < 0:
		case v.Basis == history.BasisMessage && (len(places[v.group]) < minPlaces || !distinctive(v.Title)):
			v.group, v.Message = v.Key, 0
		case v.own:
			v.group += " " + strconv.Itoa(int(v.tests[0]))
		}
		if v.Lines != "" {
			byKey[v.Key] = cmp.Or(byKey[v.Key], v.group)
		}
	}
	// Failures from an older store, of which no output was kept, stay with the others of their key.
	for _, v := range variants {
		if v.Lines == "" {
			v.group = cmp.Or(byKey[v.Key], v.group)
		}
	}
}

func addTo[K, V comparable](sets map[K]map[V]bool, key K, value V) {
	if sets[key] == nil {
		sets[key] = map[V]bool{}
	}
	sets[key][value] = true
}

// varyingPrefix starts the group of a test's messages that never recur.
const varyingPrefix = "\x00"

// groupOneOffs joins the messages of a test that no other build has printed, if there are many.
func groupOneOffs(s *history.Snapshot, variants []*variant) {
	sightings := map[string]int{}
	for _, v := range variants {
		sightings[v.group] += v.builds * len(v.tests)
	}
	oneOffs := map[history.TestID][]*variant{}
	for _, v := range variants {
		if v.Message >= 0 && sightings[v.group] == 1 {
			oneOffs[v.tests[0]] = append(oneOffs[v.tests[0]], v)
		}
	}
	for test, all := range oneOffs {
		for _, v := range all {
			if len(all) >= minOneOffs {
				v.group, v.weak = varyingPrefix+s.Tests[test], true
			}
		}
	}
}
