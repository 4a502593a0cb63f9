package signature

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flakeboard/internal/history"
)

// variant is a history.Variant, with what the history shows of it.
type variant struct {
	*history.Variant
	lines []string
	// first is the earliest failure. builds counts distinct builds, but stops at two. tests are in rising order.
	first  *history.FailureRecord
	start  int64
	builds int
	tests  []history.TestID
	// Variants of one group share a signature.
	group string
	// spelling is the message's wording with any module, progress bar or cut ending. Each spelling in a group may have had
	// a signature of its own, in a shorter history or an earlier release.
	spelling string
	// own marks a weak variant that says too little to share a signature with another test.
	weak, own bool
}

func (v *variant) messageLine() string { return v.lines[v.Message] }

// Learn gives each failure its signature. The rules alone decide some signatures, such as those of crashes. For the
// rest, the history shows which lines are boilerplate, which words of a message vary, and which numbers never vary.
func Learn(s *history.Snapshot) {
	byID, variants := countVariants(s)
	recurs := recurringWords(variants)
	chooseMessages(variants, recurs)
	// groupByMessage joins the variants whose messages have the same wording.
	groupByMessage(variants, recurs)
	groupCutLines(variants)
	// groupOneOffs joins the messages that were each printed only once, for a test whose output varies.
	// Otherwise a test that prints random text would get a signature, and a page, for every failure.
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
	splitByNumbers(s, variants)
}

// countVariants returns all the variants by id, and the variants that some failure has, oldest first.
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

// recurringWords returns a test of whether more than one build has printed a word. Other words may be names or ids.
func recurringWords(variants []*variant) func(word string) bool {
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
	return func(word string) bool { return recurs[word] }
}

// groupByMessage joins the variants whose messages are the same but for values.
func groupByMessage(variants []*variant, recurs func(string) bool) {
	// spellings holds the distinct messages of each wording.
	spellings := map[string]map[string]bool{}
	for _, v := range variants {
		if v.Message >= 0 {
			addTo(spellings, wording(v.messageLine(), recurs), wording(v.messageLine(), everyWord))
		}
	}
	places := map[string]map[string]bool{}
	for _, v := range variants {
		if v.Message < 0 {
			continue
		}
		v.spelling = withoutValues(wordsOf(v.messageLine()), recurs)
		if v.group = wording(v.messageLine(), recurs); len(spellings[v.group]) < minVariants {
			v.group = wording(v.messageLine(), everyWord)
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
	// An older store may have kept no output for a failure. Such a failure joins the other failures with its key.
	for _, v := range variants {
		if v.Lines == "" {
			v.group = cmp.Or(byKey[v.Key], v.group)
		}
	}
}

// groupCutLines joins messages such as "These pods were deleted … pod/dns", whose endings are random parts of a list.
func groupCutLines(variants []*variant) {
	starts, endings := map[*variant]string{}, map[string]map[string]bool{}
	for _, v := range variants {
		if v.Message < 0 || v.Basis != history.BasisText {
			continue
		}
		if start, ok := beforeCut(v.messageLine()); ok {
			starts[v] = Wording(start) + ellipsis
			addTo(endings, starts[v], Wording(v.messageLine()))
		}
	}
	for v, start := range starts {
		if len(endings[start]) >= minCutEndings {
			v.group = start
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
	varieties := map[history.TestID]*Variety{}
	var oneOffs []*variant
	for _, v := range variants {
		test := v.tests[0]
		if varieties[test] == nil {
			varieties[test] = &Variety{MinRepeats: 2}
		}
		if v.Message >= 0 && varieties[test].Add(sightings[v.group]) {
			oneOffs = append(oneOffs, v)
		}
	}
	for _, v := range oneOffs {
		if test := v.tests[0]; varieties[test].Varies() {
			v.group, v.spelling, v.weak = varyingPrefix+s.Tests[test], "", true
		}
	}
}
