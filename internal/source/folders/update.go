package folders

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"flakeboard/internal/config/layout"
	"flakeboard/internal/history"
)

// Update is a change to one build.
type Update struct {
	Build *history.Build
	// Drop holds the origins of steps that no longer belong to the build.
	Drop []string
	// Retract means that no file tells of the build any more.
	Retract bool
	// Marks are stored with the build.
	Marks map[string]string
}

// account is what one run says of its build. Shards and attempts may lie in
// several groups, and the build must not depend on which was read last.
type account struct {
	Start    int64          `json:"start"`
	Dating   dating         `json:"dating,omitempty"`
	Duration time.Duration  `json:"duration,omitempty"`
	Result   history.Result `json:"result,omitempty"`
	Branch   string         `json:"branch,omitempty"`
	Revision string         `json:"revision,omitempty"`
	Change   string         `json:"change,omitempty"`
	Worker   string         `json:"worker,omitempty"`
	URL      string         `json:"url,omitempty"`
	// Steps is a digest that spares storing a run again when only its files' times have changed.
	Steps string `json:"steps"`
}

// edits gathers what one reading does to each build.
type edits map[buildID]*edit

type edit struct {
	// runs and silenced go by teller.
	runs     map[string]*run
	silenced []string
	drop     []string
}

func (e edits) of(id buildID) *edit {
	if e[id] == nil {
		e[id] = &edit{runs: map[string]*run{}}
	}
	return e[id]
}

func (l *Ledger) updates(edits edits) []Update {
	var updates []Update
	for id, edit := range edits {
		if update, needed := l.update(id, edit); needed {
			updates = append(updates, update)
		}
	}
	slices.SortFunc(updates, func(x, y Update) int {
		a, b := x.Build, y.Build
		return cmp.Or(b.Start.Compare(a.Start), byNumber(b.Number, a.Number), cmp.Compare(a.Builder, b.Builder))
	})
	return updates
}

func (l *Ledger) update(id buildID, edit *edit) (update Update, needed bool) {
	key := id.markKey()
	before := decode[map[string]account](l.marks[key])
	accounts := map[string]account{}
	maps.Copy(accounts, before)
	for _, teller := range edit.silenced {
		delete(accounts, teller)
	}
	build := &history.Build{BuildKey: history.BuildKey{Builder: id.Builder, Number: id.Number, Epoch: id.Epoch}, Platform: id.Platform}
	for _, teller := range slices.Sorted(maps.Keys(edit.runs)) {
		accounts[teller] = l.accountOf(edit.runs[teller], before)
		build.Steps = append(build.Steps, edit.runs[teller].build.Steps...)
	}
	if len(accounts) > 0 && maps.Equal(accounts, before) {
		return Update{}, false
	}
	describe(build, accounts)
	if l.marks[key] = ""; len(accounts) > 0 {
		l.marks[key] = encode(accounts)
	}
	return Update{Build: build, Drop: edit.drop, Retract: len(accounts) == 0, Marks: map[string]string{key: l.marks[key]}}, true
}

func (l *Ledger) accountOf(run *run, before map[string]account) account {
	b := &run.build
	steps := []any{l.source.rules}
	for _, step := range b.Steps {
		steps = append(steps, step.Origin, step.Name)
	}
	a := account{b.Start.Unix(), run.dating, b.Duration, b.Result, b.Branch, b.Revision, b.Change, b.Worker, b.URL, shortSum(steps...)}
	// A checkout or a copy gives every file a new time, so the first one seen is the best.
	for _, old := range before {
		if a.Dating == byFileTime && old.Dating == byFileTime {
			a.Start = min(a.Start, old.Start)
		}
	}
	return a
}

// describe takes each field from the earliest of the best dated accounts that gives it.
func describe(build *history.Build, accounts map[string]account) {
	tellers := slices.SortedFunc(maps.Keys(accounts), func(x, y string) int {
		a, b := accounts[x], accounts[y]
		return cmp.Or(cmp.Compare(b.Dating, a.Dating), cmp.Compare(a.Start, b.Start), cmp.Compare(x, y))
	})
	for _, teller := range tellers {
		a := accounts[teller]
		facts := layout.Facts{Time: time.Unix(a.Start, 0).UTC(), Branch: a.Branch, Revision: a.Revision, Change: a.Change, Worker: a.Worker, URL: a.URL}
		facts.Fill(build)
		build.Result, build.Duration = cmp.Or(build.Result, a.Result), max(build.Duration, a.Duration)
	}
}
