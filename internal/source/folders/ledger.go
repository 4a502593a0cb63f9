package folders

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/history"
)

// Ledger remembers, in the store's marks, what was read from each file. With it an
// unchanged file is never opened, and a changed one replaces what it gave before.
// It is not safe for concurrent use.
type Ledger struct {
	source *Source
	marks  map[string]string
}

// NewLedger takes over the marks that the store holds for the source.
func (s *Source) NewLedger(marks map[string]string) *Ledger { return &Ledger{s, marks} }

// fileMark is what one file gave when it was last read.
type fileMark struct {
	Stamp      string `json:"stamp"`
	Describers string `json:"describers,omitempty"`
	Rules      string `json:"rules"`
	Parts      []part `json:"parts,omitempty"`
	Notes      []note `json:"notes,omitempty"`
}

// part is a file's share of one run.
type part struct {
	runID
	// Teller is the run's key among the accounts of its build.
	Teller  string   `json:"teller"`
	Stated  bool     `json:"stated,omitempty"`
	Origins []string `json:"origins,omitempty"`
	// Likeness is the same for the same results at the same time. It is empty where the time is a guess.
	Likeness string `json:"likeness,omitempty"`
}

const filePrefix = "file "

func (f *File) markKey() string { return filePrefix + f.key }

// hadFiles reports whether a file was ever read under a folder or glob.
func (l *Ledger) hadFiles(pattern string) bool {
	for key := range l.marks {
		if key, ok := strings.CutPrefix(key, filePrefix); ok {
			if matched, _ := doublestar.Match(path.Join(pattern, "**"), key); matched || key == pattern || strings.HasPrefix(key, pattern+"/") {
				return true
			}
		}
	}
	return false
}

func (id buildID) markKey() string {
	return fmt.Sprintf("build %q %q %q %d", id.Builder, id.Platform, id.Number, id.Epoch)
}

// decode takes a missing mark for an empty one.
func decode[T any](mark string) (value T) {
	if mark != "" {
		_ = json.Unmarshal([]byte(mark), &value) // At worst the file is read again.
	}
	return value
}

func encode(value any) string {
	mark, _ := json.Marshal(value) // Marks hold only strings and whole numbers.
	return string(mark)
}

// Changed reports whether a group must be read. If not, it returns again what was left out of it.
func (l *Ledger) Changed(group *Group) (changed bool, omissions []history.Omission) {
	for _, file := range group.files {
		mark := decode[fileMark](l.marks[file.markKey()])
		// Deleting a run.json changes nothing, as deleting any other file does not.
		describers := group.describerStamp(file)
		if mark.Stamp != file.stamp() || mark.Rules != l.source.rules || describers != "" && describers != mark.Describers {
			return true, nil
		}
		omissions = append(omissions, l.omissions(file, mark.Notes)...)
	}
	return false, omissions
}

func (l *Ledger) omissions(file *File, notes []note) []history.Omission {
	var omissions []history.Omission
	for _, n := range notes {
		omissions = append(omissions, history.Omission{
			Source: l.source.name, Subject: path.Join(file.Name, n.Member), Reason: n.Reason, Harmless: n.Harmless,
		})
	}
	return omissions
}

// Changes are what a reading asks of the store.
type Changes struct {
	// Updates come newest first.
	Updates []Update
	// Marks say that the files were read, so they must be stored last.
	Marks     map[string]string
	Omissions []history.Omission
}

// Enter compares a reading with what its files gave before.
func (l *Ledger) Enter(reading *Reading) Changes {
	changes := Changes{Marks: map[string]string{}}
	edits := edits{}
	parts := map[*File][]part{}
	for _, run := range reading.runs {
		teller := shortSum(reading.group.key, run.id.Attempt)
		edits.of(run.id.buildID).runs[teller] = run
		for file, origins := range run.origins {
			p := part{runID: run.id, Teller: teller, Stated: run.stated, Origins: origins}
			if run.stated && run.dating >= byReport {
				p.Likeness = shortSum(run.build.Start.Unix(), origins)
			}
			parts[file] = append(parts[file], p)
		}
	}
	for _, file := range reading.group.files {
		old := decode[fileMark](l.marks[file.markKey()])
		mark := fileMark{file.stamp(), reading.group.describerStamp(file), l.source.rules, parts[file], reading.notes[file]}
		// A file that gives nothing now takes nothing away.
		if len(mark.Parts) == 0 {
			mark.Parts = old.Parts
		} else {
			edits.withdraw(old, mark)
		}
		if reading.unread[file] {
			mark.Rules = ""
		}
		changes.Marks[file.markKey()] = encode(mark)
		changes.Omissions = append(changes.Omissions, l.omissions(file, mark.Notes)...)
	}
	changes.Updates = l.updates(edits)
	return changes
}

// withdraw takes back what a file gave before, except where that is history of its own.
func (e edits) withdraw(old, now fileMark) {
	known := map[buildID]bool{}
	for _, p := range old.Parts {
		known[p.buildID] = true
	}
	firstAttempt, renamed := map[buildID]int{}, map[string]bool{}
	for _, p := range now.Parts {
		if first, ok := firstAttempt[p.buildID]; !ok || p.Attempt < first {
			firstAttempt[p.buildID] = p.Attempt
		}
		if !known[p.buildID] && p.Likeness != "" {
			renamed[p.Likeness] = true
		}
	}
	for _, p := range old.Parts {
		switch attempt, sameBuild := firstAttempt[p.buildID]; {
		case sameBuild && p.Attempt < attempt:
			// A later attempt has overwritten the file.
		case !sameBuild && p.Stated && old.Stamp != now.Stamp && !renamed[p.Likeness]:
			// A later build has overwritten the file, or an export has moved on.
		default:
			edit := e.of(p.buildID)
			edit.drop, edit.silenced = append(edit.drop, p.Origins...), append(edit.silenced, p.Teller)
		}
	}
}
