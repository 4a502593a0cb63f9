package files

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flakeboard/internal/history"
	"flakeboard/internal/source"
	"flakeboard/internal/source/filelist"
)

// The source's marks are an index of what was read from each file. So an unchanged file is never opened again, and a
// changed file replaces its earlier results. The JSON keys must stay as they were in the first release.

const fileMarkPrefix = "file "

// fileMark records the results of a file when it was last read.
type fileMark struct {
	Stamp         string `json:"stamp"`
	MetadataStamp string `json:"describers,omitempty"`
	Rules         string `json:"rules"`
	Parts         []part `json:"parts,omitempty"`
	Notes         []note `json:"notes,omitempty"`
}

// part is a file's share of one run.
type part struct {
	runID
	// RunKey is the run's key in the mark of its build.
	RunKey  string   `json:"teller"`
	Stated  bool     `json:"stated,omitempty"`
	Origins []string `json:"origins,omitempty"`
	// ContentHash is the same for the same results at the same time. It is empty where the time is a guess.
	ContentHash string `json:"likeness,omitempty"`
}

// note is an omission as a mark keeps it.
type note struct {
	Member   string `json:"member,omitempty"`
	Reason   string `json:"reason"`
	Harmless bool   `json:"harmless,omitempty"`
	// Unknown marks a whole file in no known format.
	Unknown bool `json:"unknown,omitempty"`
}

func (id buildID) markKey() string {
	return fmt.Sprintf("build %q %q %q %d", id.Builder, id.Platform, id.Number, id.Epoch)
}

// hadFiles reports whether a file was ever read under a folder or glob.
func (c *collector) hadFiles(pattern string) bool {
	for key := range c.marks {
		if key, ok := strings.CutPrefix(key, fileMarkPrefix); ok {
			matched, _ := doublestar.Match(path.Join(pattern, "**"), key)
			if matched || key == pattern || strings.HasPrefix(key, pattern+"/") {
				return true
			}
		}
	}
	return false
}

// skipIfUnchanged reports whether a group need not be read. If so, it repeats the group's earlier omissions.
func (c *collector) skipIfUnchanged(g *group) bool {
	marks := make([]fileMark, len(g.files))
	for i, file := range g.files {
		c.marks.Decode(fileMarkPrefix+file.Key, &marks[i])
		// Deleting a run.json does not change the store. The same is true of any other file.
		metadata := g.metadataStamp(file)
		sameMetadata := metadata == "" || metadata == marks[i].MetadataStamp
		if marks[i].Stamp != stamp(file) || marks[i].Rules != c.rules || !sameMetadata {
			return false
		}
	}
	for i, file := range g.files {
		c.omit(file, marks[i].Notes)
	}
	return true
}

func (c *collector) omit(file *filelist.File, notes []note) {
	for _, n := range notes {
		if n.Unknown && c.unknown != nil {
			c.unknown[file] = n.Reason
		}
		c.sink.Omit(history.Omission{Subject: path.Join(file.Name, n.Member), Reason: n.Reason, Harmless: n.Harmless})
	}
}

// store saves the differences between a group's contents and the earlier results of its files.
func (c *collector) store(ctx context.Context, contents *groupContents) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	edits := edits{}
	fileMarks := c.markFiles(contents, edits)
	updates := c.updates(edits)
	if len(updates) == 0 {
		updates = []source.Update{{Marks: source.Marks{}}}
	}
	updates[0].Builders = contents.builders
	updates[0].Commits = contents.commits
	// These say that the files were read, so they are stored last.
	maps.Copy(updates[len(updates)-1].Marks, fileMarks)
	for _, update := range updates {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.sink.Put(update); err != nil {
			return err
		}
	}
	return nil
}

// markFiles returns the new marks of a group's files, and adds to edits what they change in each build.
func (c *collector) markFiles(contents *groupContents, edits edits) source.Marks {
	parts := map[*filelist.File][]part{}
	for _, run := range contents.runs {
		runKey := shortSum(contents.group.key, run.id.Attempt)
		edits.of(run.id.buildID).runs[runKey] = run
		for file, origins := range run.origins {
			p := part{runID: run.id, RunKey: runKey, Stated: run.stated, Origins: origins}
			if run.stated && run.timeSource >= fromReport {
				p.ContentHash = shortSum(run.build.Start.Unix(), origins)
			}
			parts[file] = append(parts[file], p)
		}
	}
	marks := source.Marks{}
	for _, file := range contents.group.files {
		var old fileMark
		c.marks.Decode(fileMarkPrefix+file.Key, &old)
		mark := fileMark{stamp(file), contents.group.metadataStamp(file), c.rules, parts[file], contents.notes[file]}
		// If a file now has no results, keep its earlier results.
		if len(mark.Parts) == 0 {
			mark.Parts = old.Parts
		} else {
			edits.removeOld(old, mark)
		}
		if contents.unread[file] {
			mark.Rules = ""
		}
		marks.Encode(fileMarkPrefix+file.Key, mark)
		c.omit(file, mark.Notes)
	}
	return marks
}

// removeOld removes a file's earlier results, unless they belong to an earlier build or attempt.
func (e edits) removeOld(old, now fileMark) {
	known := map[buildID]bool{}
	for _, p := range old.Parts {
		known[p.buildID] = true
	}
	firstAttempt := map[buildID]int{}
	renamed := map[string]bool{}
	// Under other rules, the same results may have another builder, and with that another time.
	regrouped := map[string]bool{}
	for _, p := range now.Parts {
		if old.Rules != now.Rules && !known[p.buildID] {
			regrouped[shortSum(p.Number, p.Origins)] = true
		}
		if first, ok := firstAttempt[p.buildID]; !ok || p.Attempt < first {
			firstAttempt[p.buildID] = p.Attempt
		}
		if !known[p.buildID] && p.ContentHash != "" {
			renamed[p.ContentHash] = true
		}
	}
	for _, p := range old.Parts {
		switch attempt, sameBuild := firstAttempt[p.buildID]; {
		case sameBuild && p.Attempt < attempt:
			// A later attempt has overwritten the file.
		case !sameBuild && p.Stated && old.Stamp != now.Stamp && !renamed[p.ContentHash] &&
			!regrouped[shortSum(p.Number, p.Origins)]:
			// A later build has overwritten the file, or an export has moved on.
		default:
			edit := e.of(p.buildID)
			edit.drop = append(edit.drop, p.Origins...)
			edit.removedRuns = append(edit.removedRuns, p.RunKey)
		}
	}
}
